"""The first stage: from what a host sent to the text that recall reads."""

import re

from click import unstyle

from common.text import storable
from credentials.spotting import masked

OPENCLAW_METADATA = re.compile(
    r"\s*(?:Conversation info|Sender|Channel info|Reply info)\s*\(untrusted metadata\):\s*```.*?```",
    re.IGNORECASE | re.DOTALL,
)


def clean_prompt(prompt: str, max_chars: int) -> tuple[str, bool]:
    """The cleaned prompt with its credentials masked, and whether its middle was left out."""
    prompt, start = unstyle(prompt), 0  # colour codes, from a terminal
    while metadata := OPENCLAW_METADATA.match(prompt, start):
        start = metadata.end()
    text = (prompt[start:].strip() or prompt.strip()).replace("\r\n", "\n")
    if len(text) <= max_chars:
        return masked(storable(text)), False
    head = max_chars // 2
    return masked(storable(f"{text[:head]}\n{text[head + 1 - max_chars :]}")), True
