"""Trying a proposal against the saved checks and the prompts that led to a Used, before and after."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

from django.db.models import Q
from pydantic import BaseModel

from access.acting import NOBODY, acting_person
from analytics.models import Phase, ShownLine
from memories.index.space_embedding import remembering_prompts
from memories.models import Node
from memories.trial import embed_ahead, trying
from providers.embedders.base import EmbedderError
from recall.checks.expectations import Expectation, Judgement, judge, saved_expectations
from settings_app.declarations import Values
from upkeep.dream.changes import carry_out, outcome_of
from upkeep.dream.models import Proposal
from upkeep.dream.successions import heirs_by_origin, prompt_key

MAX_CHECKS = 500  # those about the proposal's own memories first
USED_ABOUT_THEM, USED_ABOUT_OTHERS = 100, 100  # the latest
EMBED_TIMEOUT_S = 60
# Writers wait while the change is made. So it is rolled back this often, and made again for the prompts that are left.
TURN_S = 0.25


class Turned(BaseModel):
    """An expectation that the proposal fixes or breaks. Its prompt is looked up when it is shown."""

    check: str  # the key of a saved check's prompt, or
    query_id: UUID | None  # a recall in the log
    node_uuid: UUID
    should: bool


class Effect(BaseModel):
    checks: int = 0
    used: int = 0
    unjudged: int = 0  # the embedder failed, or a memory was not embedded yet
    left_out: int = 0
    shared_only: bool = False  # no personal memory or check had a part in it
    fixes: list[Turned] = []
    breaks: list[Turned] = []
    best_places: dict[str, int] = {}  # by a check's key: which of `outcome_of` scored highest


@dataclass(frozen=True)
class Case:
    expectation: Expectation
    answerers: Sequence[UUID]  # showing any of these counts as showing the memory
    query_id: UUID | None = None

    @property
    def key(self) -> str:
        return "" if self.query_id else prompt_key(self.expectation.prompt, self.expectation.project)

    def judged(self, settings: Values) -> list[Judgement]:
        return judge([replace(self.expectation, node_uuid=node_uuid) for node_uuid in self.answerers], settings)

    def passes(self, judgements: Sequence[Judgement]) -> bool | None:
        if not all(judgement.judged for judgement in judgements):
            return None
        return (any if self.expectation.should else all)(judgement.passes for judgement in judgements)


@remembering_prompts()  # so that none is embedded while writers wait
def try_proposal(proposal: Proposal, settings: Values) -> Effect:
    """Nothing is saved. Raises the Refusal that an approval would meet."""
    sources = {source.node_uuid for source in proposal.sources}
    saved = sorted(saved_expectations(), key=lambda expectation: expectation.node_uuid not in sources)
    cases = [*(Case(each, [each.node_uuid]) for each in saved[:MAX_CHECKS]), *_used_cases(sources)]
    effect = Effect(unjudged=len(cases), left_out=len(saved[MAX_CHECKS:]), shared_only=acting_person() == NOBODY)
    try:
        vectors = embed_ahead(outcome_of(proposal), EMBED_TIMEOUT_S)
    except EmbedderError:
        vectors, cases = {}, []  # it is still made once, to see whether it can be
    before = ((case, case.passes(case.judged(settings))) for case in cases)
    waiting = deque((case, passed) for case, passed in before if passed is not None)
    while True:
        with trying(partial(carry_out, proposal), vectors) as family:
            ends_at = time.monotonic() + TURN_S
            while waiting:
                case, passed = waiting.popleft()
                _judge_after(case, passed, sources, family, effect, settings)
                if time.monotonic() > ends_at:
                    break
        if not waiting:
            return effect


def _judge_after(
    case: Case, passed: bool, sources: set[UUID], family: Sequence[Node], effect: Effect, settings: Values
) -> None:
    if about_them := not sources.isdisjoint(case.answerers):
        others = [node_uuid for node_uuid in case.answerers if node_uuid not in sources]
        case = replace(case, answerers=[*(node.uuid for node in family), *others])
    judgements = case.judged(settings)
    if (passes := case.passes(judgements)) is None:
        return
    effect.unjudged -= 1
    effect.checks += bool(case.key)
    effect.used += not case.key
    if about_them and case.key:
        scores = [judgement.score or 0 for judgement in judgements]
        effect.best_places[case.key] = scores.index(max(scores))
    if passes != passed:
        asked = case.expectation
        turned = Turned(check=case.key, query_id=case.query_id, node_uuid=asked.node_uuid, should=asked.should)
        (effect.fixes if passes else effect.breaks).append(turned)


def _used_cases(sources: set[UUID]) -> Iterator[Case]:
    heirs = heirs_by_origin()
    theirs = Q(node_uuid__in=[*sources, *(origin for origin in heirs if not sources.isdisjoint(heirs[origin]))])
    alive = Q(node_uuid__in=Node.objects.values("uuid")) | Q(node_uuid__in=list(heirs))
    # A team's proposal is tried on everybody's prompts. Each reader is shown the counts, and only their own prompts.
    lines = ShownLine.everyones if acting_person() == NOBODY else ShownLine.objects
    used = lines.filter(alive, used_at__isnull=False, recall__phase=Phase.PROMPT).exclude(recall__prompt="")
    rows = used.order_by("-created_at").values_list("recall", "recall__prompt", "recall__projects", "node_uuid")
    latest = [*rows.filter(theirs)[:USED_ABOUT_THEM], *rows.exclude(theirs)[:USED_ABOUT_OTHERS]]
    distinct = {
        Expectation(prompt, projects[0] if projects else "", node_uuid, True): query_id
        for query_id, prompt, projects, node_uuid in reversed(latest)
    }
    for expectation, query_id in distinct.items():
        yield Case(expectation, [expectation.node_uuid, *heirs.get(expectation.node_uuid, [])], query_id)
