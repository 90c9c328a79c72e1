"""The first stage: from what a host sent to the text that recall reads."""

from click import unstyle

from common.text import storable
from credentials.spotting import masked
from recall.pipeline.wrappers import typed_text


def clean_prompt(prompt: str, max_chars: int) -> tuple[str, bool]:
    """The cleaned prompt with its credentials masked, and whether its middle was left out."""
    text = typed_text(unstyle(prompt))  # colour codes, from a terminal
    if len(text) <= max_chars:
        return masked(storable(text)), False
    head = max_chars // 2
    return masked(storable(f"{text[:head]}\n{text[head + 1 - max_chars :]}")), True
