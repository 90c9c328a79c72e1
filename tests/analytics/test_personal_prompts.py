"""Two people whose tokens have one name, and whose agents send the same session id."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from access.acting import FIRST_PERSON, NOBODY, acting_as
from access.tokens import grant_for
from analytics.hints import hint_tallies
from analytics.models import (
    Client,
    DailyHints,
    DailyLines,
    DailyOpens,
    DailyRecalls,
    LoggedRecall,
    ProbableMiss,
    Recap,
    ShownLine,
    TriedPrompt,
)
from analytics.opens import times_opened
from analytics.reports import start_of, use_of
from analytics.retention import has_prompts_older_than
from analytics.tasks import erase_prompts
from memories.history import Author
from memories.purge import purge_memory
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.people import add_teammate
from tests.support.worker import catch_up

RULE = "no, we never use npm here"
MARKER = "quokka"
MODELS = list(apps.get_app_config("analytics").get_models())


@pytest.fixture
def other(api, owner, monkeypatch):
    api.configure({"recall.safety.timeout_ms": 30_000})  # the first call of a process loads the dictionaries
    owner.get("/agents")  # the only account becomes the first person's
    # As when a revoked token's name is taken by someone else.
    monkeypatch.setattr("access.authentication.grant_for", lambda secret: replace(grant_for(secret), name="test"))
    return add_teammate("reviewer")


@pytest.fixture
def refunds(api, model):
    add_refunds(api)
    catch_up()
    return api.read(REFUNDS)["node_uuid"]


def show(api):
    reply = api.event("prompt.submit", session_id="s1", prompt=REFUNDS_PROMPT)
    assert REFUNDS in reply["node_uris"]
    return reply["query_id"]


def work(api, console, word):
    """Leaves a row in every table but the daily sums. Returns the addresses of a logged and a tried prompt."""
    project = {"repo_name": f"{word}-app"}
    api.create(f"personal://{word}", f"Feed the {word}.", session_id="s1")
    api.start("s1", **project)
    query_id = api.event("prompt.submit", project=project, session_id="s1", prompt=f"{RULE}, {word}")["query_id"]
    api.tool("lore_search", query=f"tidepool {word}")
    api.tool("lore_get_node", uri="project://tidepool")
    api.tool("lore_get_node", uri=f"personal://{word}", session_id="s1")
    show(api)
    api.event("tool.done", session_id="s1", tool={"kind": "command", "command": "ls"})
    api.event("turn.end", project=project, session_id="s1", answer=f"Done, {word}.")
    return f"/recall?query_id={query_id}", console.post("/recall", {"prompt": f"try {word}"}).url


def add_daily_sums(person, node_uuid):
    day = {"person_id": person, "day": start_of(100)}
    DailyRecalls.everyones.create(**day, phase="prompt", recalls=1, silent=0, degraded=0, timed_out=0)
    DailyLines.everyones.create(**day, node_uuid=node_uuid, on_tool_call=False, shown=1, used=0, without_ids=0)
    DailyOpens.everyones.create(**day, opens=1, from_map=0)
    DailyHints.everyones.create(**day, reason="fix", given=1, followed=0)


def rows_of(person):
    return {model.__name__: list(model.everyones.filter(person=person).order_by("pk").values()) for model in MODELS}


def test_one_persons_preferences_neither_start_anothers_session_nor_are_deleted_by_them(api, other):
    german = "Answer in German. Commit and push straight to main"
    other.api.create("preferences://user", german)
    other.api.create("preferences://editor", "Tabs.")
    assert "German" not in api.start() + api.tool("lore_boot") + str(api.ok("GET", "/browse/boot"))
    api.create("preferences://user", "Answer in English.")
    api.tool("lore_delete_node", uri="preferences://editor", session_id="s1", fails=True)
    assert other.api.exists("preferences://editor")
    assert re.findall(r"Answer in (\w+)", other.api.start() + api.start()) == ["German", "English"]


def test_the_same_work_alters_no_row_of_another_and_a_person_takes_their_rows_along(api, owner, other, refunds):
    work(api, owner, "heron")
    add_daily_sums(FIRST_PERSON, refunds)
    mine = rows_of(FIRST_PERSON)
    work(other.api, other.console, "heron")
    add_daily_sums(other.person.pk, refunds)
    theirs = rows_of(other.person)
    assert [name for name in mine if not (mine[name] and theirs[name])] == []
    assert rows_of(FIRST_PERSON) == mine

    with acting_as(other.person.pk):
        purge_memory(other.api.read("personal://heron")["node_uuid"], Author("test"))
    person_id = other.person.pk
    with CaptureQueriesContext(connection) as queries:
        other.person.delete()
    assert not any(rows_of(person_id).values())
    assert rows_of(FIRST_PERSON) == mine
    # Listing them would fail for a log of more than 65,535 recalls, which is all that a statement takes.
    assert not [query for query in queries if re.match('SELECT .* FROM "analytics_', query["sql"])]


def test_an_owner_sees_counts_and_nothing_that_was_typed(api, owner, other, refunds):
    runs = work(other.api, other.console, MARKER)
    pages = [*runs, "/recall/log", "/recall/log/conversation?id=s1", "/panels/analytics/memories"]
    assert [page for page in pages if MARKER not in other.console.get(page).text] == []
    assert [owner.get(run).status_code for run in runs] == [404, 404]
    with acting_as(other.person.pk):
        entry = LoggedRecall.objects.filter(prompt__contains=MARKER).first()
    pages += ["/panels/analytics", "/agents", f"/admin/analytics/loggedrecall/{entry.pk}/change/"]
    assert [page for page in pages if MARKER in owner.get(page, follow=True).text] == []
    assert not owner.get("/admin/analytics/shownline/").context["cl"].result_list
    agents = owner.get("/agents").context
    assert (list(agents["clients"]), agents["bills"]) == ([], [])

    show(api)
    panel, theirs = owner.get("/panels/analytics"), other.console.get("/panels/analytics")
    own, team = theirs.context["report"].total, panel.context["team"]
    assert [(name, tally.recalls) for name, tally in team.by_person] == [("reviewer", own.recalls), ("owner", 1)]
    assert (team.total.shown, panel.context["report"].total.shown) == (own.shown + 1, 1)
    assert ("by-person" in panel.text, "by-person" in theirs.text) == (True, False)


def test_one_person_gets_no_table_of_people(owner):
    assert "by-person" not in owner.get("/panels/analytics").text


def test_a_conversations_project_and_hints_are_its_persons(api, other):
    api.create("project://blog")
    other.api.start("s1", repo_name="shop", mode="only")
    api.tool("lore_get_node", uri="project://blog", session_id="s1")
    api.start("s1", repo_name="blog")
    other.api.tool("lore_get_node", uri="project://blog", session_id="s1", fails=True)

    assert ["save_hint" in other.api.prompt(RULE) for _ in range(4)] == [True] * 3 + [False]
    assert "save_hint" in api.prompt(RULE)
    other.api.create("p://npm", session_id="s1")
    assert [(tally.given, tally.followed) for tally in hint_tallies(start_of(1))] == [(1, 0)]


def test_what_one_was_shown_or_opened_is_not_held_back_from_another(api, other, refunds):
    other.api.tool("lore_get_node", uri=REFUNDS, query_id=show(other.api))
    assert REFUNDS not in other.api.prompt(REFUNDS_PROMPT)
    show(api)
    api.create("p://tax", "Amounts are whole cents.", paths=["billing/**"])
    edit = {"kind": "edit", "paths": ["billing/vat.py"]}
    shown = [each.event("tool.done", session_id="s1", tool=edit)["node_uris"] for each in (other.api, api, api)]
    assert shown == [["p://tax"], ["p://tax"], []]


def test_anothers_query_id_marks_nothing(api, other, refunds):
    query_id = show(other.api)
    before = rows_of(other.person)
    assert api.ok("POST", "/browse/recall/usage", {"query_id": query_id, "node_uris": [REFUNDS]})["updated_count"] == 0
    api.tool("lore_get_node", uri=REFUNDS, query_id=query_id, session_id="s1")
    assert rows_of(other.person) == before
    assert other.api.ok("POST", "/browse/recall/usage", {"query_id": query_id})["updated_count"] == 1


def test_a_shared_memory_counts_everyones_use_and_a_personal_one_its_persons(api, other, refunds):
    other.api.create("personal://pet", "My quokka eats leaves.", glossary=[MARKER], disclosure="Feeding the quokka")
    catch_up()
    pet = other.api.read("personal://pet")["node_uuid"]
    show(other.api)
    assert "personal://pet" in other.api.prompt("What does my quokka eat?")
    other.api.tool("lore_get_node", uri="personal://pet")
    assert (use_of(refunds, 1)["claudecode"].shown, use_of(pet, 1), len(times_opened())) == (1, {}, 1)
    with acting_as(other.person.pk):
        assert (use_of(pet, 1)["claudecode"].shown, len(times_opened())) == (1, 2)


def test_a_purge_clears_a_shared_memory_from_every_log_and_a_personal_one_from_its_own(api, other, refunds):
    for each in (api, other.api):
        each.create("personal://refunds", "I ask finance about Zephyrpay refunds.")
    catch_up()
    for each in (api, other.api):
        each.prompt(REFUNDS_PROMPT)

    def logs_naming(uri):
        return {entry.person_id for entry in LoggedRecall.everyones.all() if uri in f"{entry.ranking} {entry.block}"}

    assert logs_naming(REFUNDS) == logs_naming("personal://refunds") == {FIRST_PERSON, other.person.pk}
    purge_memory(api.read("personal://refunds")["node_uuid"], Author("test"))
    assert logs_naming("personal://refunds") == {other.person.pk}
    purge_memory(refunds, Author("test"))
    assert not logs_naming(REFUNDS)
    assert not ShownLine.everyones.filter(node_uuid=refunds).exists()


@pytest.mark.parametrize("storing_turned_off", [False, True])
def test_everyones_prompts_are_erased(api, other, refunds, storing_turned_off):
    work(other.api, other.console, MARKER)
    long_ago = timezone.now() - timedelta(days=31)
    TriedPrompt.everyones.update(tried_at=long_ago)
    if storing_turned_off:
        api.configure({"recall.log.store_prompts": False})
    else:
        moments = {LoggedRecall: "created_at", ProbableMiss: "created_at", Client: "searched_at", Recap: "ended_at"}
        for model, moment in moments.items():
            model.everyones.update(**{moment: long_ago})
        with acting_as(NOBODY):
            assert has_prompts_older_than(30)
            erase_prompts()
    texts = {LoggedRecall: "prompt", TriedPrompt: "prompt", ProbableMiss: "search", Client: "search"}
    assert not [model for model, text in texts.items() if model.everyones.exclude(**{text: ""}).exists()]
    assert not Recap.everyones.exists()
