import pytest

from tests.support.api import refused
from tests.support.worker import catch_up

THRESHOLD, TIMEOUT = "recall.display.min_display_score", "recall.safety.timeout_ms"


def test_a_change_is_listed_with_its_source_until_it_is_reset(api):
    reply = api.configure({THRESHOLD: 1})
    assert (reply["values"][THRESHOLD], reply["defaults"][THRESHOLD], reply["sources"][THRESHOLD]) == (1, 0.6, "db")
    reply = api.ok("POST", "/settings/reset", {"keys": [THRESHOLD]})
    assert (reply["values"][THRESHOLD], reply["sources"][THRESHOLD]) == (0.6, "default")


def test_the_schema_gives_types_and_ranges(api):
    row = next(row for row in api.ok("GET", "/settings")["schema"] if row["key"] == TIMEOUT)
    assert (row["section"], row["type"], row["min"], row["max"], row["secret"]) == (
        "recall",
        "integer",
        500,
        30000,
        False,
    )


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ({"recall.safety.timeout": 900}, f"Did you mean `{TIMEOUT}`"),
        ({TIMEOUT: 499}, "from 500 to 30000"),
        ({TIMEOUT: 900.5}, "integer"),
        ({TIMEOUT: "900"}, "integer"),
        ({TIMEOUT: None}, "integer"),
        ({"recall.bonus.priority_base": float("nan")}, "from 0 to 0.5"),
        ({"lifecycle.guidance.enabled": 1}, "boolean"),
        ({"embedding.provider": "other"}, "one of"),
        ({"embedding.provider": "openai_compatible"}, "base_url"),
        ({"embedding.base_url": "http://user:pw@localhost"}, "password"),
        ({"embedding.api_key": " "}, "Reset it"),
        ({"embedding.model": ""}, "empty"),
    ],
)
def test_a_patch_with_one_bad_key_changes_nothing(api, patch, cause):
    assert cause in refused(api.send("PUT", "/settings", {"patch": {THRESHOLD: 0.9, **patch}}), 400)
    assert "db" not in api.ok("GET", "/settings")["sources"].values()


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("PUT", "/settings", {}),
        ("POST", "/settings/reset", {"keys": ["nope"]}),
        ("POST", "/settings/test", {"section": "recall"}),
    ],
)
def test_any_bad_settings_request_is_a_400(api, method, route, body):
    refused(api.send(method, route, body), 400)


def test_no_secret_leaves_the_server(api, new_endpoint):
    endpoint = new_endpoint(fault=lambda request: (401, {"error": f"bad key {request.headers['authorization']}"}))
    saved = api.configure(endpoint.settings | {"embedding.api_key": "sk-hidden"})
    assert (saved["values"]["embedding.api_key"], saved["secret_configured"]["embedding.api_key"]) == ("", True)
    catch_up()
    replies = [
        api.send("GET", "/settings"),
        api.send("GET", "/health"),
        api.send("POST", "/settings/test", {"section": "embedding"}),
        api.rpc("tools/call", {"name": "lore_status"}),
    ]
    assert all(b"bad key" in reply.content for reply in replies[1:])
    assert not any(b"sk-hidden" in reply.content for reply in replies)
