import re
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver

from access.invitations import renew_invitation

PASSWORD = "a long password"
ACCOUNT = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}
OPEN = ("/sign-in", "/setup/account", "/language", "/admin/login/")


def addresses(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + re.sub(r"<[^>]+>", str(uuid4()), re.sub(r"<int:[^>]+>", "1", str(pattern.pattern)))
        yield from addresses(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def test_every_page_is_closed_to_strangers_to_tokens_and_to_users_who_are_not_staff(api):
    member = Client()
    member.force_login(User.objects.create_user("member"), "django.contrib.auth.backends.ModelBackend")
    pages = [page for page in addresses(get_resolver().url_patterns) if not page.startswith(("/api/", *OPEN))]
    assert len(pages) > 30
    for page in pages:
        for client in (Client(headers={"Authorization": "Bearer secret"}), member):
            assert client.post(page)["Location"].startswith("/sign-in?next="), page


def test_a_session_is_no_api_token(owner):
    assert owner.get("/api/browse/domains").status_code == 401


def test_only_the_latest_link_creates_the_first_account_and_only_once(api):
    old, key = renew_invitation(), renew_invitation()
    for wrong in ("", "guess", old):
        Client().post(f"/setup/account?key={wrong}", ACCOUNT)
    assert not User.objects.exists()
    assert Client().post(f"/setup/account?key={key}", ACCOUNT, follow=True).redirect_chain == [("/setup", 302)]
    Client().post(f"/setup/account?key={key}", ACCOUNT | {"username": "second"})
    assert [(user.username, user.is_staff) for user in User.objects.all()] == [("owner", True)]
    assert renew_invitation() is None


def test_sign_in_is_throttled(api):
    User.objects.create_superuser("owner", password=PASSWORD)
    statuses = [
        Client().post("/sign-in", {"username": "owner", "password": word}).status_code for word in [*"abcde", PASSWORD]
    ]
    assert statuses == [200] * 4 + [429] * 2


@pytest.mark.parametrize("page", ["/sign-in", "/setup/demo", "/panels/index", "/panels/settings/recall"])
def test_a_post_from_another_site_is_refused(owner, page):
    owner.handler.enforce_csrf_checks = True
    assert owner.post(page, {"rebuild": 1}).status_code == 403
