"""How the sections of a repository's docs stand to each other. Unlike notes, they often say the same thing."""

from collections.abc import Sequence

import numpy as np

from memories.index.retrieval import Hit
from recall.pipeline.scoring import Table

# The cosine of two contents' terms at which they begin to agree, and at which they agree wholly.
LEAST_OVERLAP, FULL_OVERLAP = 0.15, 0.55


def agreement(hits: Sequence[Hit]) -> Table:
    """Of each two, from 0 to 1. As far as they do not agree, they are rivals."""
    # By the terms' hashes, a product of two matrices counts what every pair shares.
    contents = [np.fromiter(map(hash, hit.terms.content()), np.int64) for hit in hits]
    counts = np.array([len(content) for content in contents], int)
    terms, columns = np.unique(np.concatenate([np.empty(0, np.int64), *contents]), return_inverse=True)
    holds = np.zeros((len(hits), len(terms)), np.float32)
    holds[np.repeat(np.arange(len(hits)), counts), columns] = 1
    shared = holds @ holds.T
    np.fill_diagonal(shared, 0)
    sizes = np.sqrt(np.maximum(counts, 1))
    overlap: Table = shared / np.outer(sizes, sizes)
    return np.clip((overlap - LEAST_OVERLAP) / (FULL_OVERLAP - LEAST_OVERLAP), 0, 1)
