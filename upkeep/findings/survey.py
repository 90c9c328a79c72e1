"""Making the findings. Only memories that have changed are examined again; the log is summed anew each time."""

import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from itertools import chain
from uuid import UUID

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from access.acting import NOBODY, acting_as
from access.models import Person
from access.people import sole_person
from analytics.models import LoggedRecall, ProbableMiss
from common.db.locks import Lock, try_lock
from memories.history import ROWS_PER_INSERT
from memories.index.models import Space, ViewVector
from memories.index.node_terms import TERMS_RECIPE
from memories.index.spaces import serving_space
from memories.index.state import library_state
from memories.models import Node, Revision
from memories.projects import project_of
from memories.uris import Uri
from upkeep.findings.duplicates import duplicates
from upkeep.findings.from_log import log_flaws
from upkeep.findings.harm import rate_of, times_harmful
from upkeep.findings.models import Dismissal, Finding, FindingKind, Survey, finding_id
from upkeep.findings.neighbours import Place
from upkeep.findings.shapes import shape_flaws
from upkeep.findings.subjects import Flaw, Mark, without_folders
from upkeep.findings.usage import WINDOW_DAYS, Use, use_by_memory
from upkeep.findings.vectors import StoredVectors

RULES_RECIPE = 3  # raise it when a memory's text would get other findings: every server then examines all again
SURVEY_ID = 1


def last_survey() -> Survey:
    return Survey.objects.filter(pk=SURVEY_ID).first() or Survey(SURVEY_ID)


def survey_state() -> Survey:
    """What a survey that started now would be made from. Each part is one look at an index."""
    space = open_space()
    logged = LoggedRecall.everyones.filter(created_at__lte=timezone.now())  # the clock may have been set back
    latest_recall = logged.aggregate(at=Max("created_at"))["at"]
    return Survey(
        SURVEY_ID,
        basis=f"{RULES_RECIPE} {TERMS_RECIPE} {space.uuid if space else ''} {sole_person()}",
        **library_state(space)._asdict(),
        log=f"{timezone.localdate()} {latest_recall} {ProbableMiss.everyones.aggregate(id=Max('pk'))['id']}",
        started_at=timezone.now(),
    )


def survey_here() -> bool:
    """Returns False at once if another is under way."""
    with try_lock(Lock.FINDINGS) as taken:
        if taken:
            run_survey(last_survey())
        return taken


@acting_as(NOBODY)  # it is everyone's, even when one reader starts it
def run_survey(last: Survey) -> Survey:
    """Needs `Lock.FINDINGS`. The state is read first, so a write during the survey is left for the next."""
    began, survey = time.monotonic(), survey_state()
    since = timezone.now() - timedelta(days=WINDOW_DAYS)
    stored = {finding.pk: finding for finding in Finding.everyones.all()}
    uses = use_by_memory(since)
    flaws: dict[UUID, Flaw] = {}
    for flaw in chain(
        _text_flaws(last if last.basis == survey.basis else None, stored.values()), log_flaws(since, uses)
    ):
        marks = filter(None, (flaw.node, flaw.other))
        flaws.setdefault(finding_id(flaw.kind, *(mark.uuid for mark in marks), asker=flaw.asker), flaw).log.update(
            flaw.log
        )

    people = dict(Node.everyones.exclude(person=None).values_list("uuid", "person"))
    present = {None, *Person.objects.values_list("pk", flat=True)}  # one may have been removed meanwhile
    findings = (_weighed(flaw_id, flaw, uses, people) for flaw_id, flaw in flaws.items() if flaw.asker in present)
    changed = [finding for finding in findings if _columns(finding) != _columns(stored.get(finding.pk))]
    with transaction.atomic():
        Finding.everyones.filter(
            id__any=[*(stored.keys() - flaws.keys()), *(finding.pk for finding in changed)]
        ).delete()
        Finding.everyones.bulk_create(changed, batch_size=ROWS_PER_INSERT)
        survey.took_s = time.monotonic() - began
        made_from = ["basis", "last_change", "last_vector", "memories", "log", "started_at", "took_s"]
        Survey.objects.bulk_create([survey], update_conflicts=True, unique_fields=["id"], update_fields=made_from)
        Survey.objects.filter(wanted_at=last.wanted_at).update(wanted_at=None)  # unless asked again meanwhile
    return survey


def _text_flaws(last: Survey | None, stored: Iterable[Finding]) -> Iterator[Flaw]:
    ids, places, numbers, alone = {}, {}, {"": 0}, sole_person()
    # A repository's docs repeat each other and have no cues of their own, and neither can be fixed here.
    rows = without_folders().written().order_by("pk").values_list("pk", "uuid", "version", "domain", "path", "person")
    for node_id, uuid, version, domain, path, person in rows.iterator():
        ids[Mark(uuid, version)] = node_id
        project = numbers.setdefault(project_of(Uri(domain, path)), len(numbers))
        places[node_id] = Place(project, 0 if person in (None, alone) else person)

    due = set(places)
    if last:
        touched = _touched_since(last)
        due &= touched
        for flaw in (_text_flaw(finding) for finding in stored if finding.evidence.get("text")):
            members = [ids.get(mark) for mark in (flaw.node, flaw.other) if mark]
            if None in members or touched.intersection(members):
                due.update(filter(None, members))  # one that has lost its twin may have another
            else:
                yield flaw

    vectors = StoredVectors(open_space())
    yield from shape_flaws(sorted(due), vectors)
    yield from duplicates(sorted(due), places, vectors, set(Dismissal.everyones.values_list("pk", flat=True)))


def _touched_since(last: Survey) -> set[int]:
    """Written or embedded, or the parent of one that was deleted, which may be a folder no longer."""
    revisions = Revision.everyones.filter(change__gt=last.last_change)
    parents = {Uri(*address).parent for address in revisions.filter(deleted=True).values_list("domain", "path")}
    return {
        *Node.everyones.filter(uuid__in=revisions.values("node_uuid")).values_list("pk", flat=True),
        *Node.everyones.at(parents).values_list("pk", flat=True),
        *ViewVector.objects.filter(pk__gt=last.last_vector, space=open_space())
        .values_list("node", flat=True)
        .distinct(),
    }


def _text_flaw(finding: Finding) -> Flaw:
    other = Mark(finding.other_uuid, finding.other_version or 0) if finding.other_uuid else None
    return Flaw(FindingKind(finding.kind), Mark(finding.node_uuid, finding.version), other, finding.evidence["text"])


def _weighed(flaw_id: UUID, flaw: Flaw, uses: dict[UUID, Use], people: Mapping[UUID, int | None]) -> Finding:
    rate, times = rate_of(flaw.kind, flaw.text), times_harmful(flaw, uses)
    return Finding(
        id=flaw_id,
        person_id=flaw.asker or people.get(flaw.node.uuid) or (people.get(flaw.other.uuid) if flaw.other else None),
        kind=flaw.kind.value,
        node_uuid=flaw.node.uuid,
        version=flaw.node.version,
        other_uuid=flaw.other.uuid if flaw.other else None,
        other_version=flaw.other.version if flaw.other else None,
        harm=rate.standing + rate.each * times,
        evidence={"text": flaw.text, "log": flaw.log, "times": times},
    )


def _columns(finding: Finding | None) -> list[object]:
    return [getattr(finding, column.attname) for column in Finding._meta.fields] if finding else []


def open_space() -> Space | None:
    space = serving_space()
    return space if space and space.dimension else None
