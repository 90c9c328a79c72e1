"""How the sections of a repository's docs stand to each other. Unlike notes, they often say the same thing."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from memories.index.retrieval import Hit
from recall.pipeline.scoring import Table

# The cosine of two contents' terms at which they begin to agree, and at which they agree wholly.
LEAST_OVERLAP, FULL_OVERLAP = 0.15, 0.55


def agreement(hits: Sequence[Hit]) -> Table:
    """Of each two, from 0 to 1. As far as they do not agree, they are rivals."""
    contents = [hit.terms.content for hit in hits]
    shared = np.zeros((len(hits), len(hits)))
    for one, two in combinations(range(len(hits)), 2):
        shared[one, two] = shared[two, one] = len(contents[one] & contents[two])
    sizes = np.sqrt([max(len(content), 1) for content in contents])
    overlap: Table = shared / np.outer(sizes, sizes)
    return np.clip((overlap - LEAST_OVERLAP) / (FULL_OVERLAP - LEAST_OVERLAP), 0, 1)
