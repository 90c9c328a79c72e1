"""Making a prompt an example of the memory that it should recall."""

from dataclasses import replace
from uuid import UUID

from django.utils.translation import gettext as _

from common.errors import Conflict, Invalid, Proposed
from memories.history import Author
from memories.models import Node
from memories.selectors import node_with_uuid
from memories.services import Edit, Receipt, update_memory, writing
from recall.checks.expectations import PATIENCE_MS, Expectation
from recall.checks.models import SavedCheck
from recall.checks.services import as_saved, save_check
from recall.diagnosis import Cause
from recall.pipeline.asks import ASK_BYTES, Ask, Source
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.query import Query
from recall.pipeline.rivals import SPECIFIC_ASK_WEIGHT
from recall.pipeline.run import Trace, run_pipeline
from recall.pipeline.selection import Candidate
from settings_app.services import current_settings

TEACHABLE = (Cause.BELOW_THRESHOLD, Cause.NOT_A_CANDIDATE, Cause.OUTRANKED)
LEAST_SCORE_FOR_PIECE = 0.05  # below it, which piece of a prompt scores best is chance


def teach_and_check(prompt: str, project: str, node_uuid: UUID, author: Author) -> tuple[Receipt, SavedCheck]:
    """What the owner teaches is also checked from then on. Neither is saved where an example could not help."""
    node, query = node_with_uuid(node_uuid), Query.in_project(project, as_saved(prompt))
    example = _example_for(node, query)
    expectation = Expectation(prompt, project, node_uuid, True)
    try:
        with writing():
            check = save_check(expectation)
            return _add_example(example, node, query, author), check
    except Proposed:  # which took the check back too, though only the example needs an owner
        save_check(expectation)
        raise


def _example_for(node: Node, query: Query) -> str:
    """It waits for the embedder, so it comes before the lock."""
    if node.is_boot:
        raise Invalid(_("Agents get this memory in full when a session starts, so recall never shows it."))
    return _ask_to_teach(_trace(query), node).text


@writing()
def _add_example(example: str, node: Node, query: Query, author: Author) -> Receipt:
    receipt = update_memory(node.uuid, Edit(examples_add=[example]), author)
    # A repeat is known by its words, so no writer waits for an embedder here.
    after = _trace(replace(query, keywords_only=True))
    if not any(_has_examples_at_work(node, found) for found in after.candidates):
        text = _("%(uri)s is in another project, where its examples do not count. Move it out of that project.")
        raise Invalid(text % {"uri": node.uri.quoted})
    return receipt


def _ask_to_teach(trace: Trace, node: Node) -> Ask:
    """Recall looks up asks, not prompts. Of a long prompt, this is the piece that is about the memory, if one is."""
    if not trace.asks:
        raise Invalid(_("The prompt holds only filler words, so nothing was looked up."))
    by_source = {ask.source: ask for ask in reversed(trace.asks)}
    fullest = by_source.get(Source.MIXED) or trace.asks[0]
    if Source.MIXED not in by_source and len(trace.prompt.encode()) <= ASK_BYTES:
        return fullest
    for found in trace.candidates:
        # Never a bare "fix this": it would bring the memory to every paste.
        specific = sum(found.evidence.matcher.weights.values()) >= SPECIFIC_ASK_WEIGHT
        if found.hit.node_id == node.pk and found.score >= LEAST_SCORE_FOR_PIECE and specific:
            return found.evidence.ask
    return fullest


def _has_examples_at_work(node: Node, found: Candidate) -> bool:
    return found.hit.node_id == node.pk and found.evidence.hits.index(found.hit) in found.evidence.likenesses


def _trace(query: Query) -> Trace:
    try:
        return run_pipeline(query, current_settings(), Deadline(PATIENCE_MS))
    except OutOfTime:
        raise Conflict(_("Recall ran out of time, so nothing was taught. Try again.")) from None
