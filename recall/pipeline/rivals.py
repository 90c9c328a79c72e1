"""Which candidates of an ask compete with which."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from memories.boot import BOOT_URIS
from memories.index.calibration import Calibration
from memories.index.retrieval import Hit
from recall.pipeline.matching import Match
from recall.pipeline.projects import Standing
from recall.pipeline.scoring import Flags

# From the noise floor to a cosine of 1. Lower, the neighbouring paragraphs of one document pass for copies.
COPY_CLOSENESS = 0.88
COPY_OVERLAP = 0.8  # of their terms, for memories that are not embedded
# A word weighs from 0 to 1. Looser than these, F1 falls on libraries whose memories share a subject.
SPECIFIC_ASK_WEIGHT, WHOLE_SHARE = 1.5, 0.9
TELLING_ENTRY_WEIGHT, OWN_PART_WEIGHT = 0.5, 1.0


def rivalry(
    hits: Sequence[Hit],
    matches: Sequence[Match],
    standings: Sequence[Standing],
    term_weights: Mapping[str, float],
    calibration: Calibration | None,
) -> Flags:
    """True where the candidate of the column holds down that of the row."""
    # A boot node is never shown, so it must not keep out a memory that could be.
    can_be_shown = _flags(hit.uri not in BOOT_URIS for hit in hits)
    # Nor may the same topic in thirty other projects drown the one that is meant.
    elsewhere = np.outer(
        _flags(standing == Standing.FAVOURED for standing in standings),
        _flags(standing in (Standing.FOREIGN, Standing.SET_ASIDE) for standing in standings),
    )
    rivals: Flags = can_be_shown & ~(elsewhere | _copies(hits, calibration) | _both_answer(hits, matches, term_weights))
    return rivals


def _both_answer(hits: Sequence[Hit], matches: Sequence[Match], term_weights: Mapping[str, float]) -> Flags:
    """Each has all of a specific ask's words, or a glossary term ties the row to a part that the column lacks."""
    total = sum(term_weights.values())
    # Counted without glossaries, so that a new term on one memory cannot lift another past it.
    whole = _flags(
        total >= SPECIFIC_ASK_WEIGHT
        and sum(term_weights[term] for term in match.terms if term in hit.terms.text) >= WHOLE_SHARE * total
        for hit, match in zip(hits, matches, strict=True)
    )
    both = np.outer(whole, whole)
    for row, match in enumerate(matches):
        if match.glossary >= TELLING_ENTRY_WEIGHT:
            both[row] |= _flags(
                sum(map(term_weights.__getitem__, match.terms - other.terms)) >= OWN_PART_WEIGHT for other in matches
            )
    return both


def _flags(values: Iterable[bool]) -> Flags:
    return np.fromiter(values, bool)


def _copies(hits: Sequence[Hit], calibration: Calibration | None) -> Flags:
    """Two memories that say the same are one answer, not a sign of doubt."""
    copies = np.eye(len(hits), dtype=bool)
    embedded = {place: hit.closeness.gist_vector for place, hit in enumerate(hits) if hit.closeness}
    if calibration and embedded:
        gists = np.array(list(embedded.values()), np.float32)
        least = calibration.cosine_at(COPY_CLOSENESS)
        copies[np.ix_(list(embedded), list(embedded))] |= gists @ gists.T >= least
    for one, two in combinations(range(len(hits)), 2) if len(embedded) < len(hits) else ():
        if one not in embedded or two not in embedded:
            first, second = hits[one].terms.text, hits[two].terms.text
            least_shared = COPY_OVERLAP * max(len(first), len(second))
            alike = min(len(first), len(second)) >= least_shared and len(first & second) >= least_shared
            copies[one, two] = copies[two, one] = alike
    return copies
