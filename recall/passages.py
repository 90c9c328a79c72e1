"""The part of a long memory that a search matched."""

from collections.abc import Mapping, Sequence

from pgvector import HalfVector

from common.db.sql import fetch
from common.text import clip, one_line
from memories.index.views import ViewKind, passages, text_digest
from memories.models import Node
from recall.pipeline.run import Trace
from recall.pipeline.selection import Candidate

PASSAGE_CHARS = 450
COSINES = f"""
select digest, 1 - (vector <=> %s::halfvec) from memories_viewvector
where node_id = any(%s) and space_id = %s and kind = {ViewKind.PASSAGE:d}
"""


def matching_passages(pairs: Sequence[tuple[Candidate, Node]], trace: Trace) -> list[str]:
    long = [node.pk for _, node in pairs if len(node.content) > PASSAGE_CHARS]
    cosines: dict[int, float] = {}
    if long and trace.space and trace.meanings:
        vector = HalfVector(trace.meanings[trace.asks[0]].vector).to_text()
        cosines = dict(fetch(COSINES, [vector, long, trace.space.pk]))
    return [_passage(found, node.content, cosines) for found, node in pairs]


def _passage(found: Candidate, content: str, cosines: Mapping[int, float]) -> str:
    """From the sentences that are nearest in meaning and have most of the words. A short memory is given whole."""
    if len(content) <= PASSAGE_CHARS or not (pieces := list(passages(content))):
        return one_line(content)
    weights = found.evidence.matcher.weights
    total = sum(weights.values()) or 1

    def fit(place: int) -> float:
        text = pieces[place].casefold()
        words = sum(weight for term, weight in weights.items() if term in text) / total
        return words + any(cue.casefold() in text for cue in cues) / 10 + cosines.get(text_digest(pieces[place]), 0)

    cues = found.cues
    best = max(range(len(pieces)), key=fit)
    return ("..." if best else "") + clip(one_line(" ".join(pieces[best : best + 8])), PASSAGE_CHARS)
