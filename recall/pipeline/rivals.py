"""Which candidates of an ask compete with which."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memories.boot import BOOT_URIS
from memories.index.calibration import Calibration
from memories.index.lexicon import rarity
from memories.index.retrieval import Hit
from memories.projects import project_of
from memories.twins import say_the_same
from recall.pipeline.candidates import redundant
from recall.pipeline.matching import MIN_CUE_WEIGHT, Match
from recall.pipeline.projects import Standing
from recall.pipeline.scoring import Flags, Table

# From the noise floor to a cosine of 1. Lower, the neighbouring paragraphs of one document pass for copies.
COPY_CLOSENESS = 0.88
TWIN_CLOSENESS = 0.4  # further apart, whatever their titles, two memories are not worth comparing word by word
# A word weighs from 0 to 1. Looser than these, F1 falls on libraries whose memories share a subject.
SPECIFIC_ASK_WEIGHT, WHOLE_SHARE = 1.5, 0.9
TELLING_ENTRY_WEIGHT, OWN_PART_WEIGHT = 0.5, 1.0


class Rivalry(NamedTuple):
    rivals: Flags  # true where the candidate of the column holds down that of the row
    successors: dict[int, list[int]]  # by node id: the later memories that may have replaced it


def rivalry(
    hits: Sequence[Hit],
    matches: Sequence[Match],
    standings: Sequence[Standing],
    term_weights: Mapping[str, float],
    calibration: Calibration | None,
) -> Rivalry:
    # What is never shown must not keep out a memory that could be, and five copies press no harder than one.
    own_first = sorted(zip(hits, standings, strict=True), key=lambda pair: pair[1] != Standing.FAVOURED)
    idle = {hit.node_id for hit in redundant(hit for hit, _ in own_first)}
    presses = _flags(hit.uri not in BOOT_URIS and hit.node_id not in idle for hit in hits)
    # Nor may the same topic in thirty other projects drown the one that is meant.
    elsewhere = np.outer(
        _flags(standing == Standing.FAVOURED for standing in standings),
        _flags(standing in (Standing.FOREIGN, Standing.SET_ASIDE) for standing in standings),
    )
    closeness, same_wording = _closeness(hits, calibration), _same_wording(hits)
    stands_in = _stands_in(hits, matches, term_weights, ~(closeness < TWIN_CLOSENESS) & ~same_wording)
    copies = (closeness >= COPY_CLOSENESS) | same_wording
    successors: dict[int, list[int]] = {}
    for row, column in np.argwhere(stands_in).tolist():
        newer, older = hits[row], hits[column]
        if newer.written_at > older.written_at and project_of(newer.uri) == project_of(older.uri):
            successors.setdefault(older.node_id, []).append(newer.node_id)
    return Rivalry(presses & ~(elsewhere | copies | stands_in | _both_answer(hits, matches, term_weights)), successors)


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


def _closeness(hits: Sequence[Hit], calibration: Calibration | None) -> Table:
    """Of each two gists. It is NaN where one is not embedded."""
    closeness = np.full((len(hits), len(hits)), np.nan)
    embedded = {place: hit.closeness.gist_vector for place, hit in enumerate(hits) if hit.closeness}
    if calibration and embedded:
        gists, places = np.array(list(embedded.values()), np.float32), np.array(list(embedded))
        closeness[places[:, None], places] = (gists @ gists.T - calibration.floor) / (1 - calibration.floor)
    return closeness


def _same_wording(hits: Sequence[Hit]) -> Flags:
    keys = np.array([hit.terms.copy_key or hit.node_id for hit in hits], np.int64)
    same: Flags = keys[:, None] == keys
    return same


def _stands_in(hits: Sequence[Hit], matches: Sequence[Match], ask_terms: Iterable[str], alike: Flags) -> Flags:
    """The row says nearly what the column does, and the ask has no word that points to the column instead."""
    stands_in = np.zeros((len(hits), len(hits)), bool)
    # By rarity in the language: "staging" tells two apart even where half the library has the word.
    rare = {term for term in ask_terms if rarity(term) >= MIN_CUE_WEIGHT}
    telling = [match.terms & rare for match in matches]
    in_text = [terms & hit.terms.text for terms, hit in zip(telling, hits, strict=True)]
    # Comparing whole contents is the cost, and is needless where the ask's words already set the two well apart.
    pairs = [
        (one, two) for one, two in np.argwhere(alike).tolist() if one < two and len(in_text[one] ^ in_text[two]) <= 1
    ]
    content = {place: hits[place].terms.content for place in set().union(*pairs)}
    for one, two in pairs:
        if say_the_same(content[one], content[two]):
            for row, column in ((one, two), (two, one)):
                has_as_much = matches[column].covered - matches[row].covered < MIN_CUE_WEIGHT
                stands_in[row, column] = has_as_much and telling[column] <= telling[row]
    return stands_in
