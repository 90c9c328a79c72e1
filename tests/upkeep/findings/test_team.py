import numpy as np
import pytest

from access.acting import FIRST_PERSON, NOBODY, acting_as
from access.models import Person
from memories.models import Node
from memories.proposals.models import RuleProposal
from tests.support.people import add_teammate
from tests.upkeep.findings.support import (
    PORT_8080,
    PORT_9090,
    act,
    add_twins,
    let_days_pass,
    log,
    log_healthy_use,
    note,
)
from upkeep.findings.freshness import survey_if_due
from upkeep.findings.models import Dismissal, Finding
from upkeep.findings.neighbours import NEAREST, Place, nearest
from upkeep.findings.reports import reports_on
from upkeep.findings.services import current_findings, stored_findings, take_back
from upkeep.findings.survey import last_survey, run_survey


@pytest.fixture
def mate(owner):
    owner.get("/upkeep/checks")  # the only account becomes the first person's
    return add_teammate("mate")


def reports_for(person):
    current_findings()
    with acting_as(person):
        return reports_on(stored_findings())


def seen_by(person):
    return [(each.finding.kind, *(str(n.uri) for n in (each.node, each.other) if n)) for each in reports_for(person)]


def test_the_worker_finds_the_faults_of_a_lone_persons_own_memories(api):
    note(api, "preferences://old", PORT_8080)
    note(api, "p://new", PORT_9090)
    with acting_as(NOBODY):
        survey_if_due()
    assert [finding.person_id for finding in stored_findings()] == [FIRST_PERSON]


def test_two_peoples_memories_are_never_a_pair(api, mate):
    note(api, "personal://port", PORT_8080)
    note(mate.api, "personal://port", PORT_9090)
    assert not current_findings()


def test_a_new_shared_memory_meets_each_persons_twin_and_only_they_are_told(api, mate):
    note(api, "personal://mine", PORT_8080)
    note(mate.api, "personal://theirs", PORT_8080)
    current_findings()
    note(api, "p://new", PORT_9090)

    assert seen_by(FIRST_PERSON) == [("duplicate", "p://new", "personal://mine")]
    assert seen_by(mate.person.pk) == [("duplicate", "p://new", "personal://theirs")]
    text = mate.api.tool("lore_findings")
    assert text.startswith("Findings: 1 ")
    assert "personal://mine" not in text + mate.console.get("/upkeep/findings").text


def test_a_personal_copy_hides_no_shared_pair_from_a_new_team(api):
    add_twins(api)
    note(api, "personal://old", PORT_8080)
    note(api, "personal://new", PORT_9090)
    current_findings()
    assert seen_by(add_teammate("mate").person.pk) == [("duplicate", "p://new", "p://old")]


def test_misses_are_found_dismissed_and_removed_for_each_person(api, owner, mate):
    note(api, "p://port", PORT_8080)
    for person, word in ((FIRST_PERSON, "kestrel"), (mate.person.pk, "zeppelin")):
        with acting_as(person):
            for number in range(3):
                log(f"{word} gateway {number}", missed="p://port")
    (mine,), (theirs,) = reports_for(FIRST_PERSON), reports_for(mate.person.pk)

    page, text = mate.console.get("/upkeep/findings").text, mate.api.tool("lore_findings")
    assert "kestrel" not in page + text
    assert '"zeppelin"' in text
    assert "reach the whole team" in text
    assert "shares those words" in page
    assert "no longer exists" in act(mate.console, mine, "dismiss")
    assert "nothing was done" in act(mate.console, mine, "add_terms", term="kestrel")

    act(mate.console, theirs, "dismiss")
    take_back(theirs.finding.pk)  # as the first person
    assert (seen_by(FIRST_PERSON), seen_by(mate.person.pk)) == ([("missed", "p://port")], [])

    Person.objects.filter(pk=mate.person.pk).delete()
    assert (Finding.everyones.count(), Dismissal.everyones.count()) == (1, 0)


def test_a_shared_finding_counts_everybodys_lines_quotes_only_the_readers_and_is_dismissed_for_all(api, mate):
    note(api, "p://port", PORT_8080)
    log_healthy_use(api)
    for _ in range(6):
        log("kestrel gateway", "p://port")

    (report,) = reports_for(mate.person.pk)
    page = mate.console.get("/upkeep/findings").text
    assert (report.finding.kind, report.log["shown"]) == ("unused", 6)
    assert "kestrel" not in page
    assert not any(query_id in page for query_id in report.log["recalls"])
    act(mate.console, report, "dismiss")
    assert seen_by(FIRST_PERSON) == []


def test_opens_of_personal_memories_count_against_no_priority_of_another(api, mate):
    note(api, "personal://useful", "Invoices are numbered by year.")
    note(api, "personal://idle", "Kestrels nest in the north tower.", priority=1)
    note(api, "p://idle", PORT_8080, priority=1)
    note(mate.api, "personal://idle", "Zeppelins moor at the mast.", priority=1)
    for _ in range(30):
        log("invoice numbers", "personal://useful", opened=True)
    let_days_pass(15)
    Node.everyones.update(updated_at=Node.objects.earliest("updated_at").updated_at)

    assert (seen_by(FIRST_PERSON), seen_by(mate.person.pk)) == ([("priority", "personal://idle")], [])


def test_more_people_add_one_query_each_to_a_survey(api, mate, django_assert_max_num_queries):
    add_twins(api)
    current_findings()
    with django_assert_max_num_queries(100) as before:
        run_survey(last_survey())
    Person.objects.bulk_create(Person(name=f"member {number}") for number in range(48))
    with django_assert_max_num_queries(len(before) + 48):
        run_survey(last_survey())


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_the_nearest_that_a_memorys_readers_can_all_see(seed):
    random, size = np.random.default_rng(seed), 60
    vectors = random.normal(size=(size, 4)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    places = {node: Place(0, int(random.integers(4))) for node in range(size)}
    found = nearest(range(size), places, lambda ids: (list(ids), vectors[list(ids)]), 4, 0.5)

    for node, place in places.items():
        seen = [other for other in places if other != node and places[other].person in (0, place.person)]
        close = sorted(((vectors[node] @ vectors[other], other) for other in seen), reverse=True)
        assert [other for _, other in found[node]] == [other for cosine, other in close if cosine > 0.5][:NEAREST]


def test_a_members_fix_to_a_rule_waits_for_an_owner(api, mate):
    note(api, "p://rule", PORT_8080, disclosure="")
    Node.objects.update(priority=0)
    (report,) = reports_for(mate.person.pk)
    for action in ("disclose", "add_terms", "demote", "delete"):
        assert "waits as a proposal" in act(mate.console, report, action, disclosure="When proxying", term="nginx")
    assert (Node.objects.get().version, RuleProposal.objects.count()) == (1, 4)
