"""A proposal as the review page shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from analytics.models import LoggedRecall
from common.errors import NotFound
from memories.diffs import Difference, differences
from memories.history import REVISIONS_PER_FETCH, latest_revision
from memories.models import Memory, Revision
from memories.uris import Uri
from recall.checks.expectations import saved_expectations
from upkeep.dream.changes import outcome_of
from upkeep.dream.effects import Effect, Turned
from upkeep.dream.flaws import Code, Flaw
from upkeep.dream.models import Proposal
from upkeep.dream.review import effect_of, flaws_of, is_risky
from upkeep.dream.successions import prompt_key
from upkeep.findings.models import FindingKind

TURNED_LISTED = 10

Wording = tuple[str, str, set[str]]


class Side(NamedTuple):
    """What happens to one memory."""

    uri: Uri
    before: Memory | None
    after: Memory | None
    differences: list[Difference]

    @property
    def is_abridged(self) -> bool:
        return any(sign == "…" for difference in self.differences for sign, _ in difference.lines)


class TurnedRow(NamedTuple):
    turned: Turned
    breaks: bool
    prompt: str  # blank if it has been erased
    uri: Uri | None


@dataclass
class Card:
    proposal: Proposal

    @property
    def finding(self) -> str:
        return str(FindingKind(self.proposal.finding_kind).label)

    @cached_property
    def flaws(self) -> list[Flaw]:
        return flaws_of(self.proposal)

    @property
    def errors(self) -> list[str]:
        """Of the endpoint, which say nothing about the memory."""
        return [flaw.details for flaw in self.flaws if flaw.code == Code.NO_ANSWER]

    @property
    def is_risky(self) -> bool:
        return is_risky(self.proposal)

    @cached_property
    def effect(self) -> Effect | None:
        return effect_of(self.proposal)

    @cached_property
    def is_undone(self) -> bool:
        """By the last time that its memories were as it found or left them, so that later edits do not change this."""
        if self.proposal.state != Proposal.State.APPLIED:
            return False
        source = self.proposal.first
        left: Wording | None = _wording(outcome_of(self.proposal)[0])  # None stands for deleted
        if self.proposal.second and left == _wording(source):  # a merge that only deleted the copy
            source, left = self.proposal.second, None
        later = Revision.objects.filter(node_uuid=source.node_uuid, version__gt=source.version).order_by("-version")
        for revision in later.iterator(REVISIONS_PER_FETCH):
            if (wording := None if revision.deleted else _wording(revision)) in (left, _wording(source)):
                return wording != left
        return False

    def sides(self) -> list[Side]:
        if not (outcome := outcome_of(self.proposal)):
            return []
        stays, *goes = self.proposal.sources
        return [
            Side(stays.uri, stays, outcome[0], differences(stays, outcome[0])),
            *(Side(source.uri, source, None, differences(source, None)) for source in goes),
            *(Side(child.uri, None, child, differences(None, child)) for child in outcome[1:]),
        ]

    def turned(self) -> list[TurnedRow]:
        """What it breaks, and then what it fixes."""
        if not self.effect:
            return []
        prompts = _prompts([*self.effect.breaks, *self.effect.fixes])
        # Another person's prompt is only counted.
        breaks, fixes = (
            [each for each in turned if each.check or each.query_id in prompts or not self.effect.shared_only][
                :TURNED_LISTED
            ]
            for turned in (self.effect.breaks, self.effect.fixes)
        )
        return [
            TurnedRow(each, each in breaks, prompts.get(each.query_id or each.check, ""), _uri(each.node_uuid))
            for each in (*breaks, *fixes)
        ]


def _wording(memory: Memory) -> Wording:
    return memory.content, memory.disclosure, set(memory.glossary)


def _prompts(turned: Sequence[Turned]) -> dict[UUID | str, str]:
    logged = LoggedRecall.objects.filter(pk__in=[each.query_id for each in turned if each.query_id])
    saved = saved_expectations() if any(each.check for each in turned) else []
    return dict(
        [*logged.values_list("pk", "prompt"), *((prompt_key(each.prompt, each.project), each.prompt) for each in saved)]
    )


def _uri(node_uuid: UUID) -> Uri | None:
    try:
        return latest_revision(node_uuid).uri
    except NotFound:  # purged
        return None
