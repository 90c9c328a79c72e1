from loreproject.celery import scheduler


def test_the_scheduler_needs_no_writable_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs = scheduler().service.scheduler
    jobs.sync()

    assert "loreproject.tasks.heartbeat" in jobs.schedule
    assert not list(tmp_path.iterdir())
