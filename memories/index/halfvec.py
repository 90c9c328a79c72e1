import numpy as np
from numpy.typing import NDArray

PACKED_HALF = np.dtype(">f2")


def unpack_halfvec(packed: bytes) -> NDArray[np.float16]:
    """What pgvector's `halfvec_send` gives: four bytes of header, then big-endian numbers."""
    return np.frombuffer(packed, PACKED_HALF, offset=4)
