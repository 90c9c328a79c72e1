"""Retrieving each ask's candidates, so that copies and empty memories cost the others nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from memories.index.models import Space
from memories.index.retrieval import Hit, Scope, retrieve
from providers.embedders.base import Vectors

WIDENING = 5


def candidates_for(keys: Mapping[str, float], space: Space | None, vector: Vectors | None, scope: Scope) -> list[Hit]:
    hits = retrieve(keys, space, vector, scope)
    if 2 * len(redundant(hits)) >= scope.candidates:
        return retrieve(keys, space, vector, replace(scope, candidates=WIDENING * scope.candidates))
    return hits


def redundant(hits: Iterable[Hit]) -> list[Hit]:
    """The empty ones, and each copy after the first."""
    seen: set[int] = set()
    found = []
    for hit in hits:
        if (copy_key := hit.terms.copy_key) in seen or hit.terms.is_empty:
            found.append(hit)
        elif copy_key is not None:
            seen.add(copy_key)
    return found


def redundant_terms(hits: Iterable[Hit]) -> Counter[str]:
    """How often each term was counted for a memory that adds nothing to the library."""
    return Counter(
        term for hit in redundant(hits) for term in (hit.terms.text() if hit.terms.is_empty else hit.terms.content())
    )
