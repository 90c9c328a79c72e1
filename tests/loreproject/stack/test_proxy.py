"""The settings that LORE_PUBLIC_URL turns on, against requests as a TLS proxy passes them on."""

import os
import runpy
import subprocess
import sys

import pytest
from django.contrib.auth.models import User
from django.test import Client

import loreproject.settings
from loreproject.stack.errors import StartError
from loreproject.stack.proxy import public_url

URL, PASSWORD = "https://memory.example.com", "a long password"


@pytest.fixture
def proxied(api, settings, monkeypatch):
    plain = runpy.run_path(loreproject.settings.__file__)
    monkeypatch.setenv("LORE_PUBLIC_URL", URL)
    for name, value in runpy.run_path(loreproject.settings.__file__).items():
        if name.isupper() and value != plain.get(name):
            setattr(settings, name, value)
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
    for name in ("owner", "colleague"):
        User.objects.create_superuser(name, password=PASSWORD)


def sign_in(name, password=PASSWORD, address="192.0.2.1"):
    headers = {"Host": "127.0.0.1:18901", "Origin": URL, "X-Forwarded-Proto": "https", "X-Forwarded-For": address}
    browser = Client(enforce_csrf_checks=True, headers=headers)
    token = browser.get("/sign-in").cookies["lore_csrf"].value
    return browser.post("/sign-in", {"username": name, "password": password, "csrfmiddlewaretoken": token})


def test_django_s_deployment_check_finds_nothing():
    command = [sys.executable, "-m", "django", "check", "--deploy", "--settings=loreproject.settings"]
    done = subprocess.run(command, env=os.environ | {"LORE_PUBLIC_URL": URL}, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr


def test_signing_in_sets_only_secure_cookies(proxied):
    reply = sign_in("owner")
    assert (reply.status_code, {cookie["secure"] for cookie in reply.cookies.values()}) == (302, {True})
    assert "max-age" in reply["Strict-Transport-Security"]


def test_past_the_proxy_pages_redirect_to_it_and_health_answers(proxied):
    assert Client().get("/recall?q=a")["Location"] == f"{URL}/recall?q=a"
    assert Client().get("/api/health").status_code == 200


@pytest.mark.parametrize("address", ["{}.0.0.1, 192.0.2.1", "", "unknown", "fe80::1%eth0"])
def test_a_lockout_holds_one_name_at_one_address(proxied, address):
    assert [sign_in("owner", "wrong", address.format(n)).status_code for n in range(1, 6)] == [200] * 4 + [429]
    assert sign_in("owner", address=address.format(9)).status_code == 429
    assert sign_in("colleague", address=address.format(9)).status_code == 302
    assert sign_in("owner", address="192.0.2.2").status_code == 302


@pytest.mark.parametrize(
    ("text", "origin"),
    [(" HTTPS://Memory.example.com:443/ ", URL), (f"{URL}:8443", f"{URL}:8443"), ("https://[::1]", "https://[::1]")],
)
def test_the_url_is_read_as_a_browser_writes_its_origin(monkeypatch, text, origin):
    monkeypatch.setenv("LORE_PUBLIC_URL", text)
    assert public_url() == origin


@pytest.mark.parametrize(
    "text", ["http://a.example", "a.example", f"{URL}/lore", "https://", "https://me:pw@a.example"]
)
def test_any_other_url_is_refused(monkeypatch, text):
    monkeypatch.setenv("LORE_PUBLIC_URL", text)
    with pytest.raises(StartError, match="LORE_PUBLIC_URL must be"):
        public_url()
