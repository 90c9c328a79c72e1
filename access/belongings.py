"""What is a person's in the layers above, which add themselves to these lists. Each entry is given the person's id."""

from collections.abc import Callable, Iterable

# How many personal memories they have.
COUNTERS: list[Callable[[int], int]] = []
# The files of an export of what is theirs, each a relative path with its bytes.
EXPORTERS: list[Callable[[int], Iterable[tuple[str, bytes]]]] = []
# Called in the transaction that deletes the person, before it does, for whatever no cascade reaches.
ERASERS: list[Callable[[int], None]] = []
# Copies that person's personal memories to the acting person, who keeps those that they have. Returns how many.
COPIERS: list[Callable[[int], int]] = []
