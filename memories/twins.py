"""Memories that say nearly the same. Only their contents' words are compared, so nothing waits for an embedder."""

import heapq
from collections.abc import Set

from memories.index.node_terms import MIN_COMPARED_TERMS, wording_of
from memories.index.retrieval import CANDIDATES, Hit, Scope, content_terms, retrieve, term_counts
from memories.models import Node
from memories.projects import project_of
from memories.visibility import Visibility

DUPLICATE_OVERLAP = 0.75  # Dice's coefficient of the two contents' terms
LOOKUP_TERMS = 8


def say_the_same(one: Set[str], two: Set[str]) -> bool:
    """Judged by two contents' terms alone."""
    return len(one) >= MIN_COMPARED_TERMS and 2 * len(one & two) >= DUPLICATE_OVERLAP * (len(one) + len(two))


def twins_of(node: Node, visibility: Visibility, candidates: int = CANDIDATES) -> list[Hit]:
    own = content_terms(node)
    if len(own) < MIN_COMPARED_TERMS:
        return []
    scope = Scope(visibility, candidates=candidates)
    _size, counts = term_counts(own, scope.shelves)
    shared = heapq.nsmallest(
        LOOKUP_TERMS, sorted(term for term in own if counts.get(term, 0) > 1), key=counts.__getitem__
    )
    hits = retrieve({term: 1 / counts[term] for term in shared}, None, None, scope)
    return [hit for hit in hits if hit.node_id != node.pk and say_the_same(own, hit.terms.content())]


def newer_twin(node: Node, visibility: Visibility) -> Hit | None:
    """The latest word on the same matter in the same project, unless that only repeats this memory."""
    later = [
        twin
        for twin in twins_of(node, visibility)
        if not twin.source  # a sync's date says nothing about when the text was written
        and twin.written_at > node.content_written_at
        and project_of(twin.uri) == project_of(node.uri)
    ]
    latest = max(later, key=lambda twin: twin.written_at, default=None)
    return latest if latest and latest.terms.wording != wording_of(node) else None
