"""Which messages a change leads to, and when. The worker that they reach is tested in `stack`."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from analytics.models import LoggedRecall
from backups.folder import BackupKind
from backups.services import back_up, backup_status
from common import jobs
from common.db.sql import execute, fetch
from loreproject import tasks
from loreproject.stack import scheduler
from memories.index.llm.budget import is_paused, llm_day
from memories.index.models import Space, Stale
from memories.index.queue import due_marks
from memories.index.spaces import serving_space, spaces
from memories.index.waiting import has_work, next_look_s
from memories.tasks import sweep_index, tend_space
from tests.backups.test_backups import age
from tests.support.worker import catch_up
from tests.upkeep.findings.support import add_twins, log
from upkeep.findings.models import Finding, Survey
from upkeep.findings.survey import survey_state
from upkeep.findings.tasks import survey_library

HOUR = timedelta(hours=1)


class Wishes(dict):
    """In the place of the timetable: the seconds within which each job was asked for."""

    def within(self, seconds, call):
        name = call.task.rpartition(".")[2] if isinstance(call, jobs.Message) else call.__name__
        self[name] = min(seconds, self.get(name, seconds))

    after_quiet = within


@pytest.fixture
def wishes(api, monkeypatch):
    wishes = Wishes()
    for module in (jobs, scheduler):
        monkeypatch.setattr(module, "timetable", wishes)
    monkeypatch.setattr(jobs, "MIN_GAP_S", 0)
    monkeypatch.setattr(jobs, "_setbacks", jobs.Counter())
    return wishes


def test_a_write_is_indexed_at_once_and_examined_later_and_a_prompt_asks_for_nothing(api, endpoint, wishes):
    api.create("notes://fox", "red fox")
    assert wishes["sweep_index"] == 0
    assert min(wishes["survey_library"], wishes["rerun_checks"]) >= 60
    wishes.clear()
    api.shown("the red fox")
    assert wishes == {}


def test_a_cue_waits_for_the_commit_and_goes_with_a_rollback(wishes):
    with transaction.atomic():
        jobs.announce(jobs.Cue.DREAM_WANTED)
        transaction.set_rollback(True)
    with transaction.atomic():
        jobs.announce(jobs.Cue.SURVEY_WANTED)
        assert wishes == {}
    assert wishes == {"survey_library": 0}


def test_with_nothing_to_do_no_job_asks_for_another_run(api, endpoint, wishes):
    api.create("notes://fox", "red fox")
    catch_up()
    wishes.clear()
    for name in jobs.JOBS:
        jobs.current_app.tasks[name]()
    assert wishes == {}


def test_a_message_that_redis_does_not_take_is_sent_again(wishes, monkeypatch):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr(jobs.current_app, "send_task", refuse)
    monkeypatch.setattr(jobs, "_redis_answers", True)
    jobs.Message(sweep_index.name)()
    assert wishes == {"sweep_index": jobs.RESEND_S}


def test_a_job_that_fails_is_tried_again_ever_later_until_it_works(wishes):
    def fail():
        raise OperationalError

    def wait_after(work):
        with pytest.raises(OperationalError):
            jobs._run(jobs.Message("job"), work)
        return wishes.pop("job")

    assert [wait_after(fail) for _ in range(5)] == [1, 2, 4, 5, 5]
    jobs._run(jobs.Message("job"), lambda: None)
    assert (wishes, wait_after(fail)) == ({}, 1)


def test_a_message_that_meets_its_job_running_is_not_lost(wishes):
    def meanwhile():
        try:
            jobs._run(jobs.Message("job"), pytest.fail)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        jobs._run(jobs.Message("job"), lambda: pool.submit(meanwhile).result())
    assert wishes.keys() == {"job"}


def test_a_failing_embedder_is_tried_again_even_by_a_worker_that_has_just_started(api, endpoint, wishes):
    endpoint.fault = lambda request: (503, b"no upstream")
    api.create("notes://fox", "red fox")
    Space.objects.update(failures=5)
    tend_space(serving_space().pk)
    assert 0 < wishes.pop("tend_space") <= 8
    sweep_index()
    assert 0 < wishes["tend_space"] <= 8


def test_the_planner_learns_of_a_table_that_has_grown(api):
    execute("create table grown with (autovacuum_enabled = off) as select generate_series(1, 500)")
    try:
        execute("select pg_stat_force_next_flush()")
        tasks.update_statistics()
        assert fetch("select reltuples from pg_class where relname = 'grown'") == [(500,)]
    finally:
        execute("drop table grown")


@pytest.mark.parametrize("jump_s", [0, 3600, -3600])
def test_a_suspend_or_a_new_time_sets_off_a_sweep(wishes, monkeypatch, jump_s):
    sweeper, real_time = scheduler.Sweeper(), time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + jump_s)
    sweeper.watch_clock()
    assert ("back_up_daily" in wishes, "watch_clock" in wishes) == (jump_s != 0, True)


def test_indexing_goes_on_after_the_clock_is_set_back(api, endpoint):
    """To the code, that is every stored time an hour ahead."""
    for name in ("refused", "imported"):
        api.create(f"notes://{name}", name)
    ahead = timezone.now() + HOUR
    Stale.objects.update(marked_at=F("marked_at") + HOUR)
    Stale.objects.filter(node__path="refused").update(error="Too long.", retry_at=ahead)
    Space.objects.update(failures=3, retry_at=ahead)
    retired = Space.objects.create(state="retired", embedder=serving_space().embedder, recipe=1, state_since=ahead)
    api.create("notes://latest", "latest")

    serving = spaces().get(state="serving")
    assert [mark.node.path for mark in due_marks(serving)] == ["latest", "imported", "refused"]
    assert (has_work(serving), has_work(retired)) == (True, True)
    for space in (serving, retired):
        tend_space(space.pk)
    assert (api.index()["pending"], [next_look_s(space) for space in spaces()]) == (0, [None])


def test_a_backup_from_before_the_clock_was_set_back_displaces_no_later_one(api):
    api.configure({"backup.retention_count": 2})
    ahead = age(back_up(BackupKind.MANUAL), hours=-1)
    later = [back_up(BackupKind.MANUAL).path for _ in range(3)]
    status = backup_status()
    assert {file.path for file in status.files if file.kind == BackupKind.MANUAL} == {ahead, *later[1:]}
    assert status.last.path == later[-1]


def test_the_view_llm_s_pause_ends_when_the_clock_is_set_back(api):
    now = timezone.now()
    llm_day().update(paused_at=now, paused_until=now + HOUR / 4)
    assert is_paused()
    llm_day().update(paused_at=F("paused_at") + HOUR, paused_until=F("paused_until") + HOUR)
    assert not is_paused()


def test_surveys_go_on_after_the_clock_is_set_back(api):
    log("a prompt")
    survey_library()
    Survey.objects.update(started_at=F("started_at") + HOUR)
    LoggedRecall.everyones.update(created_at=F("created_at") + HOUR)
    add_twins(api)
    survey_library()
    assert Finding.objects.count() == 1

    before = survey_state().log
    log("another prompt")
    assert survey_state().log != before
