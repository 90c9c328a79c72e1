"""Which candidates of an ask compete with which."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memories.index.calibration import Calibration
from memories.index.halfvec import unpack_halfvecs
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
ELSEWHERE = (Standing.FOREIGN, Standing.SET_ASIDE)


class Rivalry(NamedTuple):
    rivals: Flags  # true where the candidate of the column holds down that of the row
    successors: dict[int, list[int]]  # by node id: the later memories that may have replaced it


def rivalry(
    hits: Sequence[Hit],
    matches: Sequence[Match],
    standings: Mapping[int, Standing],
    term_weights: Mapping[str, float],
    calibration: Calibration | None,
) -> Rivalry:
    favoured = [hit for hit in hits if standings.get(hit.node_id) is Standing.FAVOURED] if standings else []
    closeness, same_wording = _closeness(hits, calibration), _same_wording(hits)
    spared = (closeness >= COPY_CLOSENESS) | same_wording
    # What is never shown must not keep out a memory that could be, and five copies press no harder than one.
    own_first = {hit.node_id: hit for hit in (*favoured, *hits)}.values() if favoured else hits
    idle = {hit.node_id for hit in redundant(own_first)}
    if silent := [column for column, hit in enumerate(hits) if hit.is_boot or hit.node_id in idle]:
        spared[:, silent] = True
    if favoured:  # nor may the same topic in thirty other projects drown the one that is meant
        of_hits = [standings.get(hit.node_id) for hit in hits]
        spared |= np.outer([each is Standing.FAVOURED for each in of_hits], [each in ELSEWHERE for each in of_hits])
    for row, columns in _both_answer(matches, term_weights):
        spared[row, columns] = True
    successors: dict[int, list[int]] = {}
    for row, column in sorted(_stands_in(hits, matches, term_weights, ~((closeness < TWIN_CLOSENESS) | same_wording))):
        spared[row, column] = True
        newer, older = hits[row], hits[column]
        if newer.written_at > older.written_at and project_of(newer.uri) == project_of(older.uri):
            successors.setdefault(older.node_id, []).append(newer.node_id)
    return Rivalry(~spared, successors)


def _both_answer(matches: Sequence[Match], term_weights: Mapping[str, float]) -> Iterator[tuple[int, list[int]]]:
    """Each has all of a specific ask's words, or a glossary term ties the row to a part that the columns lack."""
    weight, total = term_weights.__getitem__, sum(term_weights.values())
    if total >= SPECIFIC_ASK_WEIGHT:
        # Counted without glossaries, so that a new term on one memory cannot lift another past it.
        whole = [place for place, match in enumerate(matches) if sum(map(weight, match.in_text)) >= WHOLE_SHARE * total]
        yield from ((row, whole) for row in whole)
    for row, match in enumerate(matches):
        if match.glossary >= TELLING_ENTRY_WEIGHT and sum(map(weight, match.terms)) >= OWN_PART_WEIGHT:
            lacks = (sum(map(weight, match.terms - other.terms)) for other in matches)
            yield row, [column for column, lack in enumerate(lacks) if lack >= OWN_PART_WEIGHT]


def _closeness(hits: Sequence[Hit], calibration: Calibration | None) -> Table:
    """Of each two gists. It is NaN where one is not embedded."""
    packed = [hit.closeness and hit.closeness.packed_gist for hit in hits]
    if not (calibration and (known := next(filter(None, packed), None))):
        return np.full((len(hits), len(hits)), np.nan)
    gists = unpack_halfvecs([each or known for each in packed])
    if None in packed:
        gists[[each is None for each in packed]] = np.nan
    closeness: Table = (gists @ gists.T - calibration.floor) / (1 - calibration.floor)
    return closeness


def _same_wording(hits: Sequence[Hit]) -> Flags:
    keys = np.array([hit.terms.copy_key or hit.node_id for hit in hits], np.int64)
    same: Flags = keys[:, None] == keys
    return same


def _stands_in(
    hits: Sequence[Hit], matches: Sequence[Match], ask_terms: Iterable[str], alike: Flags
) -> Iterator[tuple[int, int]]:
    """The row says nearly what the column does, and the ask has no word that points to the column instead."""
    # By rarity in the language: "staging" tells two apart even where half the library has the word.
    rare = {term for term in ask_terms if rarity(term) >= MIN_CUE_WEIGHT}
    telling = [match.in_text & rare for match in matches]
    ones, twos = alike.nonzero()
    upper = ones < twos
    # Comparing whole contents is the cost, and is needless where the ask's words already set the two well apart.
    pairs = zip(ones[upper].tolist(), twos[upper].tolist(), strict=True)
    close = [(one, two) for one, two in pairs if len(telling[one] ^ telling[two]) <= 1]
    content = {place: hits[place].terms.content() for place in set().union(*close)}
    for one, two in close:
        if say_the_same(content[one], content[two]):
            for row, column in ((one, two), (two, one)):
                has_as_much = matches[column].covered - matches[row].covered < MIN_CUE_WEIGHT
                if has_as_much and matches[column].terms & rare <= matches[row].terms:
                    yield row, column
