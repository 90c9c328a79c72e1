import pytest

from common.errors import Conflict
from memories.history import Author
from memories.models import Node
from memories.services import Draft, create_memories
from memories.uris import Uri
from tests.support.api import at_once, refused


def test_a_memory_reads_back_exactly_as_written(api):
    content = '  第一行 🚇\r\n\n"second" <line> & 100% \\u0000 \n'
    api.create("project://shop", content, disclosure="When testing", glossary=[" b ", "a", "b", "", "退款"], priority=3)
    node = api.read("project://shop")
    assert (node["content"], node["disclosure"], node["priority"]) == (content, "When testing", 3)
    assert node["glossary_keywords"] == ["a", "b", "退款"]


def test_priority_defaults_to_two_and_domain_to_core(api):
    assert api.ok("POST", "/browse/node", {"title": "note"})["uri"] == "core://note"
    assert api.read("core://note")["priority"] == 2


def test_an_untitled_memory_gets_the_highest_number_plus_one(api):
    for uri in ("notes://9", "notes://10", "notes://v99", "notes://10/50", "other://70"):
        api.create(uri)
    assert api.create("notes://")["uri"] == "notes://11"


def test_concurrent_untitled_memories_get_different_numbers(api):
    uris = at_once(lambda _: api.create("notes://")["uri"], range(8))
    assert sorted(uris) == [f"notes://{number}" for number in range(1, 9)]


def test_an_existing_uri_is_a_conflict_that_says_to_update(api):
    api.create("notes://a", "first")
    assert "Update it instead" in refused(api.try_create("notes://a", "second"), 409)
    assert api.read("notes://a")["content"] == "first"


@pytest.mark.parametrize("title", ["Upper", "with-hyphen", "部署 流程", "a__b", "_a", "a\nb"])
def test_a_bad_title_is_refused_with_the_rule_and_an_example(api, title):
    assert "such as `" in refused(api.try_create(f"notes://{title}"), 422)


def test_a_missing_parent_is_named(api):
    assert "`notes://missing`" in refused(api.try_create("notes://missing/child"), 422)


@pytest.mark.parametrize("domain", ["my notes", "a/b", "a|b", "<recall>", "a\nb", "a:b", "x" * 65])
def test_a_domain_that_would_break_a_uri_or_a_line_is_refused(api, domain):
    assert "not a valid domain" in refused(api.send("POST", "/browse/node", {"domain": domain, "title": "a"}), 422)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"priority": 1.5}, "priority"),
        ({"priority": -1}, "Priority"),
        ({"priority": 10**12}, "Priority"),
        ({"priority": True}, "priority"),
        ({"content": "好" * 90_000}, "256 KB"),
        ({"content": ["text"]}, "content"),
        ({"disclosure": "x" * 1001}, "1,000"),
        ({"glossary": [f"term{number}" for number in range(65)]}, "64"),
        ({"glossary": ["x" * 101]}, "100"),
        ({"glossary": "term"}, "glossary"),
    ],
)
def test_a_bad_field_is_refused_with_its_cause(api, fields, cause):
    assert cause in refused(api.try_create("notes://a", **fields), 422)
    assert not Node.objects.exists()


def test_the_tree_is_at_most_32_deep(api):
    for depth in range(1, 33):
        api.create("notes://" + "/".join("a" * depth))
    assert "32 levels" in refused(api.try_create("notes://" + "/".join("a" * 33)), 422)


@pytest.mark.parametrize("content", ["x" * 250_000, "好" * 80_000, "a." * 100_000, "\n" * 200_000, ""])
def test_odd_content_within_the_limit_is_stored(api, content):
    api.create("notes://a", content)
    assert api.read("notes://a")["content"] == content


@pytest.mark.parametrize(
    ("disclosure", "warning"),
    [
        ("", "no disclosure"),
        ("When deploying or rolling back", "several"),
        ("部署或者回滚时", "several"),
        ("When working on any task.", "any prompt"),
        ("任何时候", "any prompt"),
    ],
)
def test_a_poor_disclosure_brings_a_warning_unless_turned_off(api, disclosure, warning):
    assert warning in api.create("notes://a", disclosure=disclosure)["warnings"][0]
    assert api.create("notes://b", disclosure="When reporting an error", likely_prompts=["it broke"])["warnings"] == []
    api.configure({"policy.disclosure_warning_enabled": False})
    assert api.create("notes://c", disclosure=disclosure)["warnings"] == []


def test_a_batch_may_hold_its_own_parents_and_is_all_or_nothing(api):
    root = Uri("notes", "")
    drafts = [Draft(root, "a"), Draft(root.child("a"), "b"), Draft(root.child("a"))]
    with pytest.raises(Conflict):
        create_memories([*drafts, drafts[0]], Author("test"))
    assert not Node.objects.exists()
    create_memories(drafts, Author("test"))
    assert api.children("notes://a") == ["notes://a/1", "notes://a/b"]
