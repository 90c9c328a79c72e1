"""Memories that repeat or replace each other, and those that say nothing."""

import pytest

from memories.history import Author
from memories.opening import open_memory
from memories.uris import Uri
from memories.visibility import Visibility
from tests.support.libraries import among_others
from tests.support.worker import catch_up

PORT, PORT_PROMPT = "The shop API listens on port {}.", "which port does the shop API listen on?"
SNAPSHOT, SNAPSHOT_PROMPT = (
    "The staging database is restored from a snapshot every Sunday night.",
    "when is the staging database restored?",
)
TITLES = ("alpha", "weekly_job", "misc", "ops_note", "reminder")


@pytest.fixture(params=["model", "keywords"])
def index(request, api):
    """A function that indexes what has been written as far as it can be."""
    if request.param == "keywords":
        return lambda: None
    request.getfixturevalue("model")
    return catch_up


def newer_than(api, uri):
    newer = api.node("GET", uri).json()["newer"]
    return newer and newer["uri"]


@pytest.mark.parametrize(
    ("older", "newer", "prompt"),
    [
        (PORT.format(8080), PORT.format(9090), PORT_PROMPT),
        (PORT.format(8080), "The shop API now listens on port 9090.", PORT_PROMPT),
        (
            "Invoices are rendered with wkhtmltopdf in the worker.",
            "Invoices are rendered with weasyprint in the worker.",
            "how are invoices rendered in the worker?",
        ),
        ("商店接口的监听端口是 8080。", "商店接口的监听端口是 9090。", "商店接口监听哪个端口？"),
    ],
)
def test_the_newer_of_two_that_disagree_comes_first(api, index, older, newer, prompt):
    api.create("notes://setup", older, priority=1)
    api.create("notes://misc", newer)
    index()
    assert api.shown(prompt) == ["notes://misc", "notes://setup"]
    assert (newer_than(api, "notes://setup"), newer_than(api, "notes://misc")) == ("notes://misc", None)


def test_a_prompt_that_tells_two_apart_gets_the_one_that_it_means(api, index):
    for number in range(20):  # so that the word weighs little
        api.create(f"area://{number}", f"Rack {number} is for staging.")
    api.create("notes://1", "The staging shop API listens on port 8080.")
    api.create("notes://2", "The production shop API listens on port 9090.")
    index()
    assert api.shown("which port does the staging shop API listen on?")[0] == "notes://1"


def test_a_value_that_was_changed_back_is_the_latest(api, index):
    for title, port in enumerate((8080, 9090, 8080), start=1):
        api.create(f"notes://{title}", PORT.format(port))
    index()
    assert api.shown(PORT_PROMPT) == ["notes://3", "notes://2"]
    assert [newer_than(api, f"notes://{title}") for title in (1, 2, 3)] == [None, "notes://3", None]


def test_an_agent_that_opens_the_older_is_told_until_it_is_rewritten(api):
    api.create("notes://old", PORT.format(8080))
    api.create("notes://new", PORT.format(9090))
    api.update("notes://old", glossary_add=["port"])
    assert "A newer memory says nearly the same: notes://new" in api.tool("lore_get_node", uri="notes://old")
    api.update("notes://old", content=PORT.format(7070))
    assert "newer" not in api.tool("lore_get_node", uri="notes://old")


def test_a_memory_of_another_project_replaces_nothing_and_is_never_named(api):
    api.create("notes://port", PORT.format(7070))
    for project, port in (("shop", 8080), ("other", 9090)):
        api.create(f"project://{project}")
        api.create(f"project://{project}/port", PORT.format(port))
    reader = Author("test", visibility=Visibility.in_project("shop", only_own=True))
    assert open_memory(Uri.parse("notes://port"), reader).newer is None
    assert newer_than(api, "project://shop/port") is None
    assert api.shown(PORT_PROMPT, project="shop")[0] == "project://shop/port"


def test_copies_give_one_line_at_about_the_first_score(api, index):
    scores = []
    for title, text in zip(
        TITLES, (SNAPSHOT, SNAPSHOT, SNAPSHOT.lower(), f"{SNAPSHOT}\r\n", SNAPSHOT[:-1]), strict=True
    ):
        api.create(f"notes://{title}", text)
        index()
        (line,) = api.recall(SNAPSHOT_PROMPT)["items"]
        scores.append(line["score"])
    assert scores == pytest.approx(scores[:1] * len(TITLES), abs=0.03)


def test_a_copy_of_what_was_opened_is_held_back(api):
    for title in TITLES[:2]:
        api.create(f"notes://{title}", SNAPSHOT)
    assert api.prompt(SNAPSHOT_PROMPT)
    api.tool("lore_get_node", uri="notes://alpha", session_id="s1")
    assert api.prompt(SNAPSHOT_PROMPT) == ""


def test_one_short_value_under_two_titles_is_no_copy(api):
    for title in ("zephyrpay_sandbox_timeout", "zephyrpay_sandbox_retries"):
        api.create(f"notes://{title}", "30")
    assert len(api.shown("zephyrpay sandbox")) == 2


@pytest.mark.parametrize("nothing", ["", " \n\t", "# Tests\n"])
def test_a_memory_with_nothing_to_read_is_never_shown_but_can_be_searched_for(api, index, nothing):
    api.create("project://x")
    api.create("project://x/tests", nothing, disclosure="When running the tests", glossary=["tests"])
    index()
    assert api.shown("run the tests") == []
    assert api.found("run the tests")[0] == "project://x/tests"


def test_empty_memories_hold_no_other_down(api, model):
    api.create("notes://suite", "Run the tests with `just check`, which starts the database first.")
    among_others()
    before = api.scores("run the tests")["notes://suite"]
    for number in range(30):
        api.create(f"area{number}://tests", "", disclosure="When you run the tests")
    catch_up()
    assert api.scores("run the tests", limit=100)["notes://suite"] >= before - 0.03
    assert "notes://suite" in api.shown("run the tests", min_display_score=before - 0.03)
