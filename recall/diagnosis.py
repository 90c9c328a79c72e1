"""Why a given memory was not shown for a prompt: one verdict, and what would change it."""

from dataclasses import dataclass
from enum import StrEnum

from memories.index.node_status import node_index
from memories.index.node_terms import NO_WORDING, read_terms, wording_of
from memories.index.space_embedding import remembering_prompts
from memories.models import Node
from memories.services import Edit
from memories.trial import trying_edit
from recall.pipeline.deadline import Deadline
from recall.pipeline.matching import MIN_CUE_WEIGHT
from recall.pipeline.query import Query
from recall.pipeline.run import Trace
from recall.pipeline.selection import Candidate, Verdict
from recall.services import preview
from recall.settings import TIMEOUT_MS
from settings_app.declarations import Values

MAX_LACKING_WORDS = 12


class Cause(StrEnum):
    SHOWN = "shown"
    BOOT = "boot"
    EMPTY = "no_content"
    COPY = "same_content"
    SAME_MATTER = "same_matter"
    OTHER_PROJECT = "other_project"
    ALREADY_SEEN = "already_seen"
    OUTRANKED = "outranked"
    DEGRADED = "degraded"
    NOT_INDEXED = "not_indexed"
    NOT_A_CANDIDATE = "not_a_candidate"
    BELOW_THRESHOLD = "below_threshold"
    DELETED = "deleted"  # only a saved check asks about a memory that is gone
    PROMPT_REFUSED = "prompt_refused"  # of a saved check, by an embedder that takes other prompts


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    candidate: Candidate | None
    threshold: float
    ahead: list[Candidate]  # those that outrank it or hold it down
    lacking: list[str]  # the prompt's telling words that it does not have

    @property
    def shortfall(self) -> float:
        return max(self.threshold - self.candidate.score, 0.01) if self.candidate else 0


def diagnose(node: Node, trace: Trace | None) -> Diagnosis:
    """With no trace, recall ran out of time."""
    if trace is None:
        return Diagnosis(Cause.BOOT if node.is_boot else Cause.DEGRADED, None, 0, [], [])
    candidate = next((found for found in trace.candidates if found.hit.node_id == node.pk), None)
    if node.is_boot:
        cause = Cause.BOOT
    elif not trace.visibility.recalls(node):
        cause = Cause.OTHER_PROJECT
    elif wording_of(node) == NO_WORDING:
        cause = Cause.EMPTY
    elif candidate and candidate.verdict != Verdict.BELOW_THRESHOLD:
        cause = Cause(candidate.verdict)
    elif trace.degraded:
        cause = Cause.DEGRADED
    elif node_index(node).lacks_vectors:
        cause = Cause.NOT_INDEXED
    else:
        cause = Cause.BELOW_THRESHOLD if candidate else Cause.NOT_A_CANDIDATE
    ahead = [other for other in trace.shown if candidate and other.score > candidate.score]
    return Diagnosis(cause, candidate, trace.threshold, ahead, _lacking(node, trace))


@remembering_prompts()
def diagnose_after(node: Node, edit: Edit, query: Query, session_id: str, settings: Values) -> Diagnosis:
    """What the verdict would be if the edit were saved and indexed. Nothing is."""
    preview(query, session_id, settings, Deadline(settings[TIMEOUT_MS]))  # embeds the prompt while no writer waits
    with trying_edit(node, edit, settings[TIMEOUT_MS] / 1000) as edited:
        return diagnose(edited, preview(query, session_id, settings, Deadline(settings[TIMEOUT_MS])).trace)


def _lacking(node: Node, trace: Trace) -> list[str]:
    terms, _ = read_terms(node, node.likely_prompts)
    held = terms.text().union(terms.likely.split(), *(entry.terms for entry in terms.entries()))
    weights = {
        ask.spellings[term]: weight
        for ask in trace.asks
        for term, weight in trace.weights_of(ask, docs=node.is_followed).items()
        if term not in held and weight >= MIN_CUE_WEIGHT
    }
    return sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_LACKING_WORDS]
