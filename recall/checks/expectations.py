"""Judging what prompts should recall, by running the one pipeline. Nothing is logged, and nothing counts as Shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from memories.index.node_status import node_index
from memories.index.spaces import serving_space
from memories.index.status import embedder_trouble
from memories.models import Node
from recall.checks.models import Result, SavedCheck
from recall.diagnosis import Cause, diagnose
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.query import Query
from recall.pipeline.run import Trace, run_pipeline
from recall.settings import TIMEOUT_MS
from settings_app.declarations import Values

PATIENCE_MS = 10_000  # a check is about what is shown, however busy the machine is


@dataclass(frozen=True)
class Expectation:
    prompt: str
    project: str
    node_uuid: UUID
    should: bool

    @classmethod
    def of(cls, check: SavedCheck) -> "Expectation":
        return cls(check.prompt, check.project, check.node_uuid, check.should)

    @property
    def query(self) -> Query:
        return Query.in_project(self.project, self.prompt)


@dataclass(frozen=True)
class Judgement:
    expectation: Expectation
    cause: Cause
    score: float | None = None  # None if the memory was no candidate

    @property
    def judged(self) -> bool:
        """False if the embedder gave no vector for the prompt or the memory. Then it neither passes nor fails."""
        return self.cause not in (Cause.DEGRADED, Cause.PROMPT_REFUSED, Cause.NOT_INDEXED)

    @property
    def passes(self) -> bool:
        return self.judged and (self.cause == Cause.SHOWN) == self.expectation.should

    @property
    def fails(self) -> bool:
        return self.judged and not self.passes

    @property
    def result(self) -> Result:
        return Result.PASSES if self.passes else Result.FAILS if self.fails else Result.UNJUDGED


def saved_expectations() -> list[Expectation]:
    return [Expectation.of(check) for check in SavedCheck.objects.order_by("pk")]


def judge(expectations: Sequence[Expectation], settings: Values) -> list[Judgement]:
    """One for each, in their order. It sees the uncommitted writes of this connection."""
    found = {judgement.expectation: judgement for judgement in judgements(expectations, settings)}
    return [found[expectation] for expectation in expectations]


def judgements(expectations: Sequence[Expectation], settings: Values) -> Iterator[Judgement]:
    """A prompt at a time, each run once."""
    nodes = {node.uuid: node for node in Node.objects.filter(uuid__any=[each.node_uuid for each in expectations])}
    by_prompt: dict[tuple[str, str], list[Expectation]] = {}
    for expectation in dict.fromkeys(expectations):
        if expectation.node_uuid in nodes:
            by_prompt.setdefault((expectation.prompt, expectation.project), []).append(expectation)
        else:
            yield Judgement(expectation, Cause.DELETED)
    healthy = True  # after one failure, the other prompts do not each wait for the embedder
    for of_prompt in by_prompt.values():
        outcome = _run(of_prompt[0].query, settings) if healthy else Cause.DEGRADED
        healthy = outcome != Cause.DEGRADED
        for expectation in of_prompt:
            if isinstance(outcome, Trace):
                yield _judgement(expectation, nodes[expectation.node_uuid], outcome)
            else:
                yield Judgement(expectation, outcome)


def _run(query: Query, settings: Values) -> Trace | Cause:
    """The cause, if recall had only keywords or ran out of time."""
    try:
        # Not `over_queries`: a cancelled statement would spoil the caller's transaction.
        trace = run_pipeline(query, settings, Deadline(max(settings[TIMEOUT_MS], PATIENCE_MS)))
    except OutOfTime:
        return Cause.DEGRADED
    if not trace.degraded:
        return trace
    return Cause.DEGRADED if embedder_trouble(serving_space()) else Cause.PROMPT_REFUSED


def _judgement(expectation: Expectation, node: Node, trace: Trace) -> Judgement:
    diagnosis = diagnose(node, trace)
    cause = diagnosis.cause
    if cause in (Cause.SHOWN, Cause.OUTRANKED) and node_index(node).lacks_vectors:
        cause = Cause.NOT_INDEXED  # its words alone got it there, and its vectors may say otherwise
    return Judgement(expectation, cause, diagnosis.candidate.score if diagnosis.candidate else None)
