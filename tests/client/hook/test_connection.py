import json
import ssl
import subprocess

from tests.client.hook.conftest import BLOCK, reply, write


def test_the_hosts_file_beats_the_shared_file_which_beats_the_environment(agent, new_server):
    own, last = new_server(), new_server()
    write(file := agent.home / ".lore/hosts/claude-code.json", {"base_url": own.url + "/"})
    agent.environment["LORE_BASE_URL"] = last.url
    agent.prompt()
    file.unlink()
    agent.environment["LORE_API_TOKEN"] = "exported"
    agent.prompt()
    agent.config.unlink()
    agent.prompt()
    tokens = [[sent.headers.get("authorization") for sent in each.requests] for each in (own, agent.server, last)]
    assert tokens == [[None], ["Bearer sesame"], ["Bearer exported"]]


def test_a_config_saved_on_windows_reads_the_same(agent):
    text = f'\r\n{{"Base_URL": "{agent.server.url.upper()}",\r\n\r\n"API_TOKEN": " Sesame "}}\r\n'
    write(agent.config, text.encode("utf-8-sig"))
    assert agent.prompt() == BLOCK
    assert agent.server.requests[0].headers["authorization"] == "Bearer Sesame"


def test_a_proxy_serves_remote_servers_but_not_loopback(agent, new_endpoint):
    remote = "http://memory.invalid"
    proxy = new_endpoint(route=f"{remote}/api/lifecycle/event", fault=lambda _: reply("stdout_text", "by proxy"))
    agent.environment["http_proxy"] = proxy.url
    assert agent.prompt() == BLOCK
    agent.connect(remote)
    assert agent.prompt() == "by proxy"
    proxy.fault = lambda _: (302, b"", {"Location": f"{remote}/elsewhere"})
    assert "HTTP 302" in agent.start()


def test_https_works_with_a_trusted_certificate_only(agent):
    key, certificate = agent.home / "key.pem", agent.home / "certificate.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=lore -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listener = agent.server._server
    listener.socket = context.wrap_socket(listener.socket, server_side=True)
    agent.connect(agent.server.url.replace("http", "https"))
    assert "certificate verify failed" in json.loads(agent.start())["systemMessage"]
    agent.environment["SSL_CERT_FILE"] = str(certificate)
    assert agent.prompt() == BLOCK
