import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import F

from common.db.locks import Lock, try_lock
from memories.history import Author
from memories.purge import purge_memory
from tests.support.worker import catch_up
from tests.upkeep.findings.support import add_twins, listed, log, note, reports
from upkeep.findings import freshness
from upkeep.findings.models import Finding, Survey
from upkeep.findings.survey import SURVEY_ID, last_survey, run_survey
from upkeep.findings.tasks import survey_library


def surveys_after(minutes):
    Survey.objects.update(started_at=F("started_at") - timedelta(minutes=minutes))
    before = last_survey().started_at
    survey_library()
    return last_survey().started_at != before


def test_the_worker_surveys_only_after_a_change_and_a_pause(api):
    assert surveys_after(0)
    assert not surveys_after(2)
    log("a prompt")
    assert not surveys_after(2)
    assert surveys_after(15)
    add_twins(api)
    assert not surveys_after(0)
    assert surveys_after(2)
    assert Finding.objects.count() == 1


def test_an_unasked_survey_waits_until_the_index_has_caught_up(api, endpoint, monkeypatch):
    monkeypatch.setattr(freshness, "BATCH_NODES", 1)
    add_twins(api)
    assert not surveys_after(2)
    catch_up()
    assert surveys_after(2)


def test_a_large_library_is_left_to_the_worker_and_readers_are_told(api, owner, monkeypatch):
    monkeypatch.setattr(freshness, "SMALL_LIBRARY", 1)
    database_url = settings.HOME.database_url.replace("/postgres?", f"/{connection.settings_dict['NAME']}?")
    monkeypatch.setenv("DATABASE_URL", database_url)  # for the survey's own process
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "loreproject.settings")
    survey_library()
    add_twins(api)
    assert b"being examined" in owner.get("/upkeep/findings").content
    assert not Finding.objects.exists()
    survey_library()
    assert "[duplicate" in api.tool("lore_findings")


def test_a_reader_does_not_wait_out_another_survey(api):
    def read():
        try:
            return freshness.catch_up(0.1)
        finally:
            connection.close()

    with try_lock(Lock.FINDINGS), ThreadPoolExecutor() as pool:
        assert pool.submit(read).result(timeout=20) is False


def test_a_purged_memory_takes_its_findings_along(api):
    add_twins(api)
    purge_memory(reports()[0].node.uuid, Author("test"))
    assert listed() == []
    assert not Finding.objects.exists()


def test_examining_what_changed_flags_the_same_memories_as_examining_all(api):
    rng, uris = random.Random(0), [f"p://n{number}" for number in range(6)]
    texts = ["Kafka offsets are committed late.", "Lisbon flights are claimed back.", "Figma icons are outlined."]
    for _ in range(5):
        for uri in rng.choices(uris, k=3):
            fields = {"content": rng.choice(texts), "disclosure": rng.choice(["", "When using nginx"])}
            if not api.exists(uri):
                note(api, uri, **fields)
            elif rng.random() < 0.4:
                api.node("DELETE", uri)
            else:
                api.update(uri, **fields)
            stepwise = {(kind, uri) for kind, *members in listed() for uri in members}
        run_survey(Survey(SURVEY_ID))
        assert stepwise == {(kind, uri) for kind, *members in listed() for uri in members}
