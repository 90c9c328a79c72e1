import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.api import refused


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b'"text"', b"\xff\xfe{}", b"[" * 100_000, b'{"a":' + b"9" * 5000 + b"}"],
    ids=range(7),
)
def test_a_body_that_is_no_json_object_is_a_400(api, body):
    assert "JSON" in refused(api.send("POST", "/browse/node", body), 400)


def test_a_byte_order_mark_is_ignored(api):
    assert api.ok("POST", "/browse/node", b'\xef\xbb\xbf{"title": "a"}\r\n')["uri"] == "core://a"


def test_a_body_over_two_megabytes_is_refused(api):
    assert "2 MB" in refused(api.send("POST", "/browse/recall", {"query": "x" * 2_100_000}), 413)


def test_nul_and_half_an_emoji_are_replaced_and_a_whole_one_survives(api):
    text = "deploy \ud83d steps \x00 🚇"
    api.create("notes://a", text, glossary=[text], disclosure=text, session_id=text)
    assert api.read("notes://a")["content"] == "deploy \ufffd steps \ufffd 🚇"
    assert api.recall(text, session_id=text)["query"] == "deploy \ufffd steps \ufffd 🚇"
    assert "notes://a" in api.tool("lore_search", query=text)


def test_nul_in_a_query_string_is_refused(api):
    assert "path" in refused(api.send("GET", "/browse/node", path="a\x00"), 422)


@pytest.mark.parametrize("route", ["/nothing", "/browse/node/"])
def test_an_unknown_route_is_a_json_404(api, route):
    assert "trailing slash" in refused(api.send("GET", route), 404)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=20)
VALUES = st.recursive(
    SCALARS | st.sampled_from(["notes://a", "a", "notes", "nan", "prompt.submit", "codex", 10**400]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "prompt", "core://soul"]), inner)
    ),
    max_leaves=4,
)


def test_no_value_in_any_documented_field_causes_a_server_error(api):
    schema = api.ok("GET", "/schema")
    operations = [
        (
            method.upper(),
            route.removeprefix("/api"),
            list(schema["components"]["schemas"][reference.rpartition("/")[2]]["properties"]),
        )
        for route, methods in schema["paths"].items()
        for method, operation in methods.items()
        if (
            reference := operation.get("requestBody", {})
            .get("content", {})
            .get("application/json", {})
            .get("schema", {})
            .get("$ref")
        )
    ]
    assert len(operations) >= 12
    api.create("notes://a")

    @settings(max_examples=600)
    @given(st.data())
    def check(data):
        method, route, fields = data.draw(st.sampled_from(operations))
        body = data.draw(st.dictionaries(st.sampled_from(fields), VALUES, max_size=3))
        reply = api.send(method, route, json.dumps(body).encode(), domain="notes", path="a")
        assert reply.status_code == 200 or (reply.status_code < 500 and reply.json()["detail"])

    check()


def test_any_host_name_reaches_the_api(api):
    assert api.send("GET", "/browse/domains", headers={"Host": "memory_server:18901"}).json() == []
