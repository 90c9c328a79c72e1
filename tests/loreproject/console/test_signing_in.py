import re
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver

from access.invitations import renew_invitation

PASSWORD = "a long password"
ACCOUNT = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}
OPEN = ("/sign-in", "/setup/account", "/join", "/language", "/admin/login/")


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


def test_a_used_link_says_so(api):
    key = renew_invitation()
    assert "no longer valid" in Client().get("/setup/account?key=old", follow=True).text
    Client().post(f"/setup/account?key={key}", ACCOUNT)
    assert "already exists" in Client().get(f"/setup/account?key={key}", follow=True).text


def test_a_form_that_meets_an_ended_sign_in_leads_back_to_its_page(api):
    reply = Client().post("/setup/demo", headers={"Referer": "http://testserver/setup?a=1"})
    assert reply["Location"] == "/sign-in?next=/setup%3Fa%3D1"


def test_staff_may_use_all_of_the_admin_but_the_accounts_and_settings(owner):
    staff = Client()
    staff.force_login(User.objects.create_user("staff", is_staff=True), "django.contrib.auth.backends.ModelBackend")
    assert "/admin/memories/node/" in staff.get("/admin/").text
    pages = (
        "memories/node/add",
        "auth/user",
        "settings_app/storedsetting",
        "axes/accessattempt",
        "memories/change/add",
    )
    assert [staff.get(f"/admin/{page}/").status_code for page in pages] == [200, 403, 403, 403, 403]
