"""The upgrade gives upkeep's rows the person that the present code would have given them."""

from importlib import import_module
from uuid import uuid4

from django.db.migrations import RunSQL

from access.acting import FIRST_PERSON
from common.db.sql import execute
from memories.models import Revision
from recall.checks.models import SavedCheck
from upkeep.dream.models import Action, Proposal, Run, Succession
from upkeep.findings.models import Dismissal, Finding

MIGRATIONS = (
    "recall.checks.migrations.0002_person",
    "upkeep.findings.migrations.0003_person",
    "upkeep.dream.migrations.0004_person",
)


def test_what_rests_on_a_personal_memory_or_on_prompts_becomes_the_first_persons(api):
    for uri in ("notes://shared", "personal://own"):
        api.create(uri)
    shared, own = Revision.objects.order_by("pk")
    run, expected = Run.objects.create(), []

    def stored(row, is_personal):
        row.save()
        expected.append((row, FIRST_PERSON if is_personal else None))

    for kind, first, second, is_personal in (
        ("duplicate", shared, shared, False),
        ("duplicate", shared, own, True),
        ("broad", shared, None, False),
        ("broad", own, None, True),
        ("language", shared, None, True),
    ):
        about = {"node_uuid": first.node_uuid, "other_uuid": second and second.node_uuid}
        stored(finding := Finding(pk=uuid4(), kind=kind, version=1, harm=1, **about), is_personal)
        stored(Dismissal(pk=finding.pk), is_personal)
        stored(Proposal(run=run, finding_kind=kind, first=first, second=second), is_personal)
    stored(Finding(pk=uuid4(), kind="missed", node_uuid=shared.node_uuid, version=1, harm=1), True)
    for revision in (shared, own):
        stored(SavedCheck(prompt="a prompt", node_uuid=revision.node_uuid, should=True), revision is own)
        stored(Succession(action=Action.SPLIT, origin=uuid4(), heir=revision.node_uuid, checks={}), revision is own)

    for name in MIGRATIONS:
        (backfill,) = (step for step in import_module(name).Migration.operations if isinstance(step, RunSQL))
        for statement in backfill.sql:
            execute(statement)
    for row, person in expected:
        row.refresh_from_db()
        assert row.person_id == person, vars(row)
