from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    return (items[start : start + size] for start in range(0, len(items), size))
