from collections.abc import Sequence

import numpy as np

from providers.embedders.base import Vectors

PACKED_HALF = np.dtype(">f2")
HEADER_HALVES = 2


def unpack_halfvecs(packed: Sequence[bytes]) -> Vectors:
    """A row for each result of pgvector's `halfvec_send`, which is four bytes of header and then big-endian numbers."""
    if not packed:
        return np.empty((0, 0), np.float32)
    return np.frombuffer(b"".join(packed), PACKED_HALF).reshape(len(packed), -1)[:, HEADER_HALVES:].astype(np.float32)
