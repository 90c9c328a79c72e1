"""Fitting text into what a host will pass on. Past its limit, a host gives the model a stub and tells nobody."""

from collections.abc import Sequence
from typing import NamedTuple

from agents.layouts import paragraphs


class Piece(NamedTuple):
    text: str
    name: str = ""  # how the agent is told that it is missing, if it matters
    rank: int = 0  # lower is kept first


def fitted(pieces: Sequence[Piece], max_bytes: int | None) -> str:
    """Whole pieces in their order, so that every tag is closed."""
    present = [piece for piece in pieces if piece.text.strip()]
    kept: set[int] = set()

    def text(places: set[int]) -> str:
        names = [piece.name for place, piece in enumerate(present) if place not in places and piece.name]
        note = f"Left out to fit this agent's limit, and to be opened with the lore tools: {', '.join(names)}"
        return paragraphs(*(present[place].text for place in sorted(places)), note if names else "")

    if max_bytes is None or len(text(set(range(len(present)))).encode()) <= max_bytes:
        return text(set(range(len(present))))
    for place in sorted(range(len(present)), key=lambda place: present[place].rank):
        if len(text(kept | {place}).encode()) <= max_bytes:
            kept.add(place)
    return text(kept)
