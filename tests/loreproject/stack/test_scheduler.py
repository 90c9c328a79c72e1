from django.conf import settings
from django.core.cache import cache

from loreproject.celery import app
from loreproject.stack.scheduler import scheduler

HEARTBEAT = "loreproject.tasks.heartbeat"


def test_the_scheduler_needs_no_writable_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs = scheduler(app).service.scheduler
    jobs.sync()

    assert HEARTBEAT in jobs.schedule
    assert not list(tmp_path.iterdir())


def test_of_two_schedulers_only_one_sends_a_job(api):
    cache.clear()
    schedulers = [scheduler(app).service.scheduler for _ in range(2)]
    sent = [jobs.apply_async(jobs.schedule[HEARTBEAT]) for jobs in schedulers]
    assert [bool(message) for message in sent] == [True, False]


def test_every_scheduled_job_exists():
    app.loader.import_default_modules()
    assert settings.CELERY_BEAT_SCHEDULE.keys() <= app.tasks.keys()
