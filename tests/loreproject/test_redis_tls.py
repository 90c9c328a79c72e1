import os
import socket
import ssl
import subprocess
import sys
from contextlib import suppress

CONNECT = "from loreproject.celery import app; app.connection().ensure_connection(max_retries=0)"


def test_celery_refuses_a_certificate_that_nobody_vouches_for(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        url = f"rediss://127.0.0.1:{server.getsockname()[1]}/0"
        environment = os.environ | {"REDIS_URL": url, "DJANGO_SETTINGS_MODULE": "loreproject.settings"}
        celery = subprocess.Popen([sys.executable, "-c", CONNECT], env=environment, stderr=subprocess.PIPE, text=True)
        with suppress(ssl.SSLError, ConnectionError):
            context.wrap_socket(server.accept()[0], server_side=True).close()
    assert "CERTIFICATE_VERIFY_FAILED" in celery.communicate(timeout=60)[1]
