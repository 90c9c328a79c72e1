"""Which of a candidate's likely prompts matched. Only the Recall page asks, so the pipeline does not keep it."""

from collections.abc import Mapping, Sequence

import numpy as np

from memories.index.models import ViewVector
from memories.index.spaces import serving_space
from memories.index.views import ViewKind, likely_prompts_by_node, text_digest
from memories.index.words import terms
from memories.models import Node
from providers.embedders.base import Vectors
from recall.pipeline.evidence import Evidence
from recall.pipeline.selection import Candidate

LEAST_PART = 0.3  # in log-odds; most candidates have some prompt that is faintly alike


def matched_likely_prompts(candidates: Sequence[Candidate]) -> dict[int, str]:
    """By node id, for those whose score the likely prompts raised."""
    helped = {each.hit.node_id: each.evidence for each in candidates if each.parts["likely_prompts"] >= LEAST_PART}
    stored = ViewVector.objects.filter(space=serving_space(), node__id__any=helped, kind=ViewKind.LIKELY)
    vectors = {digest: np.array(vector, np.float32) for digest, vector in stored.values_list("digest", "vector")}
    nodes = Node.objects.filter(pk__any=helped).only("likely_prompts")
    return {
        node_id: _nearest(prompts, helped[node_id], vectors)
        for node_id, prompts in likely_prompts_by_node(list(nodes)).items()
        if prompts
    }


def _nearest(prompts: Sequence[str], evidence: Evidence, vectors: Mapping[int, Vectors]) -> str:
    def likeness(prompt: str) -> float:
        by_words = evidence.matcher.weight_covered(frozenset(terms(prompt)))
        meaning, vector = evidence.meaning, vectors.get(text_digest(prompt))
        if meaning is None or vector is None or vector.shape != meaning.vector.shape:  # the model may just have changed
            return by_words
        return by_words + meaning.calibration.above_noise(float(vector @ meaning.vector))

    return max(prompts, key=likeness)
