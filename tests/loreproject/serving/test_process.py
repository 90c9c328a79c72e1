import signal
import socket
import subprocess
import sys

from tests.support.stack import free_port

# Its one request is answered only once the server has been told to stop.
PROGRAM = """
import sys, django
from loreproject.serving.process import serve

def load():
    print("listening", flush=True)
    django.setup()
    return application

def application(environ, start_response):
    print("answering", flush=True)
    sys.stdin.readline()
    start_response("200 OK", [])
    return [b"the last words"]

serve(sys.argv[1], int(sys.argv[2]), load)
"""


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def test_it_listens_while_it_loads_and_answers_what_has_arrived_before_it_stops():
    host = "::1" if has_ipv6() else "127.0.0.1"
    port, pipe = free_port(), subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", PROGRAM, host, str(port)], stdin=pipe, stdout=pipe) as server:
        try:
            assert server.stdout.readline() == b"listening\n"
            with socket.create_connection((host, port), timeout=60) as client, socket.create_connection((host, port)):
                client.sendall(b"GET / HTTP/1.0\r\n\r\n")
                assert server.stdout.readline() == b"answering\n"
                server.send_signal(signal.SIGTERM)
                server.stdin.close()
                assert client.makefile("rb").read().endswith(b"the last words")
                assert server.wait(30) == 0
        finally:
            server.kill()
