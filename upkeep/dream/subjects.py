"""Choosing what the model is asked about. It never chooses a memory itself."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from access.models import Person
from access.people import sole_person
from common.batches import batches
from common.digests import digest
from memories.index.views import source_digest
from memories.models import Node, Revision
from memories.projects import project_of
from memories.proposals.rules import is_rule
from memories.undo.wishes import State
from upkeep.dream.flaws import Code
from upkeep.dream.models import Action, Proposal, Run, Settled, Succession
from upkeep.findings.models import Finding, FindingKind

MAX_CHARS = 12_000  # the model has to write it all out again, and a cut text would lose its end
MAX_REFUSALS = 3
FINDINGS_AT_ONCE = 200
# A missed prompt is best taught, and the model sees no prompts. A priority needs no model.
ACTIONS: dict[str, Action] = {
    FindingKind.DUPLICATE: Action.MERGE,
    FindingKind.BROAD: Action.SPLIT,
    FindingKind.UNUSED: Action.REWRITE,
    FindingKind.DISCLOSURE: Action.REWRITE,
    FindingKind.LANGUAGE: Action.REWRITE,
}


@dataclass(frozen=True)
class Subject:
    action: Action
    finding_kind: str
    nodes: list[Node]  # of a merge, the one that stays comes first
    person: int | None  # whose memories or prompts it rests on

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.finding_kind, self.nodes)

    def revisions(self) -> list[Revision] | None:
        """None unless the history holds each memory as it is, which an undo needs."""
        found = (Revision.everyones.filter(node_uuid=node.uuid, version=node.version).first() for node in self.nodes)
        revisions = list(filter(None, found))
        return revisions if [*map(State.of, revisions)] == [*map(State.of, self.nodes)] else None


def fingerprint(finding_kind: str, nodes: Iterable[Node]) -> str:
    """By text rather than by version, so that neither an undo nor a new priority reopens a question."""
    # Both kinds ask for a better disclosure.
    question = FindingKind.DISCLOSURE if finding_kind == FindingKind.UNUSED else finding_kind
    return digest(question, sorted((node.uuid, source_digest(node)) for node in nodes))


def next_subject(run: Run, findings: Iterable[Finding], model: str) -> Subject | None:
    """The most harmful one that is open. One that the model has failed on waits for the others."""
    proposals, for_shared = Proposal.everyones.with_sources(), sole_person()
    taken = {*proposals.pending(), *proposals.filter(run=run).exclude(state=Proposal.State.LEFT)}
    # A proposal that waits for one person holds up nobody else.
    busy = {(each.person_id or for_shared, source.node_uuid) for each in taken for source in each.sources}
    settled = set(Settled.objects.values_list("pk", flat=True)) | _given_up(model)
    failures = Proposal.everyones.filter(state=Proposal.State.REFUSED, model=model)
    refusals = Counter(failures.values_list("fingerprint", flat=True))
    again = []
    for subject in _subjects(findings):
        key = subject.fingerprint
        if key in settled or any(
            (reader, node.uuid) in busy for reader in (subject.person, for_shared) for node in subject.nodes
        ):
            continue
        if subject.revisions():
            if not refusals[key]:
                return subject
            again.append(subject)
    return min(again, key=lambda subject: refusals[subject.fingerprint], default=None)


def gave_up_on_any(findings: Iterable[Finding], model: str) -> bool:
    given_up = _given_up(model)
    return bool(given_up) and any(subject.fingerprint in given_up for subject in _subjects(findings))


def _given_up(model: str) -> set[str]:
    """A failure of the endpoint is no verdict on a memory, so it only sends it to the back of the queue."""
    refused = Proposal.everyones.filter(state=Proposal.State.REFUSED, model=model).exclude(flaws__0__0=Code.NO_ANSWER)
    counts = Counter(refused.values_list("fingerprint", flat=True))
    return {key for key, count in counts.items() if count >= MAX_REFUSALS}


def _subjects(findings: Iterable[Finding]) -> Iterator[Subject]:
    agreed = {None, *Person.objects.filter(shares_with_llm=True).values_list("pk", flat=True)}
    owners = {None, *Person.objects.filter(is_owner=True).values_list("pk", flat=True)}
    for batch in batches([finding for finding in findings if finding.kind in ACTIONS], FINDINGS_AT_ONCE):
        named = [[key for key in (finding.node_uuid, finding.other_uuid) if key] for finding in batch]
        written = Node.everyones.written().filter(uuid__any=[key for keys in named for key in keys])
        live = {node.uuid: node for node in written}
        for finding, keys in zip(batch, named, strict=True):
            action, nodes = ACTIONS[finding.kind], [live[key] for key in keys if key in live]
            if len(nodes) != (2 if action == Action.MERGE else 1) or any(node.is_boot for node in nodes):
                continue
            # The memory may have moved since the survey.
            if (person := nodes[0].person_id or finding.person_id) not in agreed:
                continue
            if person not in owners and is_rule(nodes[0].uri, nodes[0].priority):  # nobody could approve it
                continue
            if not 0 < sum(len(node.content.strip()) for node in nodes) <= MAX_CHARS:
                continue
            if action == Action.MERGE:
                nodes.sort(key=lambda node: (not node.children.exists(), node.priority, node.created_at))
                if not _may_merge(*nodes):
                    continue
            yield Subject(action, finding.kind, nodes, person)


def _may_merge(stays: Node, goes: Node) -> bool:
    """The same words in two projects, or for two audiences, are two facts. What a split has parted stays apart."""
    if stays.person_id != goes.person_id or project_of(stays.uri) != project_of(goes.uri) or goes.children.exists():
        return False
    parted = Succession.objects.filter(action=Action.SPLIT, in_force=True)
    family = parted.filter(origin__in=parted.filter(heir=goes.uuid).values("origin"))
    return not any(stays.uuid in pair for pair in family.values_list("origin", "heir"))
