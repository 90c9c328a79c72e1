import pytest
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory
from rest_framework.views import APIView

from access.models import Scope, Token
from access.tokens import ensure_first_token, grant_for, issue_token, save_token, share_first_token
from common.errors import Invalid
from tests.support.api import Api, refused


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Bearer wrong", "Basic secret", "Bearer é"])
def test_a_token_is_always_required(api, header):
    assert "Authorization" in refused(api.send("GET", "/browse/domains", headers={"Authorization": header}), 401)


def test_nothing_is_open_when_no_token_exists(api):
    Token.objects.all().delete()
    refused(Api("").send("GET", "/browse/domains"), 401)


def test_every_route_but_health_needs_a_token(api):
    for route, methods in api.ok("GET", "/schema")["paths"].items():
        for method in methods:
            status = Api("wrong").send(method.upper(), route.removeprefix("/api")).status_code
            assert status == (200 if route == "/api/health" else 401), (method, route)


def test_bare_health_says_nothing_of_the_library(api):
    assert "index" not in Api("wrong").ok("GET", "/health")


def test_the_environment_token_is_accepted_and_never_stored(api, settings):
    settings.API_TOKEN = "from-env"
    assert Api("from-env").send("PUT", "/settings", {"patch": {}}).status_code == 200
    settings.API_TOKEN = ""
    refused(Api("from-env").send("GET", "/settings"), 401)


def test_a_read_token_recalls_but_does_not_write(api):
    save_token("reader", Scope.READ, "r")
    reader = Api("r")
    assert reader.shown("anything") == reader.found("anything") == []
    assert "write scope" in refused(reader.try_create("notes://a"), 403)
    assert "write scope" in reader.tool("lore_delete_node", fails=True, uri="notes://a")


def test_a_write_token_does_not_change_settings(api):
    save_token("writer", Scope.WRITE, "w")
    Api("w").create("notes://a")
    refused(Api("w").send("PUT", "/settings", {"patch": {}}), 403)
    refused(Api("w").send("POST", "/settings/test", {"section": "embedding"}), 403)


def test_the_first_token_is_private_hashed_and_replaced_by_deleting_its_file(api, tmp_path):
    file = tmp_path / "token"
    ensure_first_token(file)
    first = file.read_text().strip()
    ensure_first_token(file)
    assert grant_for(first).scope == Scope.ADMIN
    assert file.stat().st_mode & 0o077 == 0
    assert first not in str(list(Token.objects.values()))
    file.unlink()
    ensure_first_token(file)
    assert grant_for(first) is None


def test_a_token_file_saved_by_an_editor_works_or_says_why_not(api, tmp_path):
    file = tmp_path / "token"
    file.write_bytes(b"\xef\xbb\xbfmine\r\n\r\n")
    ensure_first_token(file)
    assert grant_for("mine")
    file.write_text("mine", encoding="utf-16")
    with pytest.raises(Invalid, match="UTF-8"):
        ensure_first_token(file)


def test_a_named_token_is_made_shows_its_last_use_and_is_revoked(api):
    agent = Api(api.ok("POST", "/tokens", {"name": "codex@laptop"})["token"])
    assert Token.objects.get(name="codex@laptop").last_used_at is None
    assert agent.ok("GET", "/tokens/self") == {"name": "codex@laptop", "scope": "write", "person": "(server)"}
    assert Token.objects.get(name="codex@laptop").last_used_at
    refused(agent.send("POST", "/tokens", {"name": "more", "scope": "admin"}), 403)
    refused(api.send("POST", "/tokens", {"name": "codex@laptop"}), 409)
    refused(api.send("POST", "/tokens", {"name": "API_TOKEN"}), 422)
    api.ok("DELETE", "/tokens", name="codex@laptop")
    refused(agent.send("GET", "/tokens/self"), 401)
    refused(api.send("DELETE", "/tokens", name="codex@laptop"), 404)


def test_a_team_has_one_first_token_and_no_file_brings_back_a_revoked_one(api, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    assert [share_first_token(file) for file in (here, there, here)] == [True, False, True]
    secret = here.read_text().strip()
    assert (grant_for(secret).scope, here.stat().st_mode & 0o777, there.exists()) == (Scope.ADMIN, 0o600, False)
    api.ok("DELETE", "/tokens", name="first-start")
    assert [share_first_token(file) for file in (here, there)] == [True, False]
    assert grant_for(secret) is None


def test_a_views_scope_holds_for_reading_too(api):
    class Private(APIView):
        scope = Scope.ADMIN

        def get(self, request):
            return Response({})

    def status(token, method):
        request = APIRequestFactory().generic(method, "/", headers={"Authorization": f"Bearer {token}"})
        return Private.as_view()(request).status_code

    writer = issue_token("writer", Scope.WRITE)
    assert [status(writer, "GET"), status(writer, "HEAD"), status(api.token, "GET")] == [403, 403, 200]
