from importlib import import_module
from uuid import uuid4

import pytest
from django.utils.timezone import now

from analytics.models import LoggedRecall
from common.db.sql import execute

ENDPOINT = "The endpoint http://embed.test:8080/v1"


@pytest.mark.parametrize(
    ("stored", "kept"),
    [
        (f'{ENDPOINT} answered 400: {{"input": "my salary"}}', f"{ENDPOINT} answered 400."),
        (f"{ENDPOINT} answered 422: line one\nwho answered 500: 我的工资", f"{ENDPOINT} answered 422."),
        (f"{ENDPOINT} answered with no JSON: <p>my salary</p>", f"{ENDPOINT} answered with no JSON."),
        (f"{ENDPOINT} did not answer: timed out", f"{ENDPOINT} did not answer: timed out"),
        ("", ""),
    ],
)
def test_a_reply_that_the_released_version_logged_is_cut_off(transactional_db, stored, kept):
    LoggedRecall.objects.create(
        query_id=uuid4(), created_at=now(), projects=[], outcome="silent", degraded=stored, duration_ms=1
    )
    execute(import_module("analytics.migrations.0003_unquoted_causes").Migration.operations[0].sql)
    assert LoggedRecall.objects.get().degraded == kept
