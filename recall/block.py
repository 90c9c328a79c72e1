"""The `<recall>` block. No prompt, id or glossary term can close its tag or start a line in it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from common.text import one_line

MAX_CUES = 3
LOOKALIKES = str.maketrans("<>|·", "‹›¦•")


@dataclass(frozen=True)
class Line:
    uri: str
    score: float | None  # a notice has none
    cues: Sequence[str]
    source: str = ""  # the file and line of a followed memory

    def __str__(self) -> str:
        score = "" if self.score is None else f"{self.score:.2f}"
        place = [self.source] if self.source else []
        cues = " · ".join(map(inert, [*place, *self.cues[:MAX_CUES]]))
        return f"{score} | {inert(self.uri)}" + (f" | {cues}" if cues else "")


def inert(text: str) -> str:
    return one_line(text).translate(LOOKALIKES)


def timeout_notice(limit_ms: float) -> Line:
    # Lore's documentation quotes this sentence, so people and programs look for it.
    seconds = max(1, int(limit_ms / 1000 + 0.5))
    text = f"Recall took longer than {seconds} seconds and was skipped. Use lore_search for detailed related memories."
    return Line("notice://recall/timeout", None, [text])


def slow_embedder_notice() -> Line:
    text = "The embedder was too slow, and keywords alone found nothing. Use lore_search with other words."
    return Line("notice://recall/slow_embedder", None, [text])


def truncation_notice(used_chars: int) -> Line:
    text = (
        f"Recall read {used_chars} characters, from the start and the end of this prompt. Use lore_search for the rest."
    )
    return Line("notice://recall/query_truncated", None, [text])


def render_block(lines: Sequence[Line], session_id: str = "", query_id: UUID | None = None, phase: str = "") -> str:
    if not lines:
        return ""
    attributes = {"session_id": session_id, "query_id": query_id, "phase": phase}
    tag = "".join(f' {name}="{html.escape(one_line(str(value)))}"' for name, value in attributes.items() if value)
    return "\n".join([f"<recall{tag}>", *map(str, lines), "</recall>"])
