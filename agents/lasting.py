"""Spotting a prompt that corrects the agent, or states something that will outlast the conversation.

"Don't touch the tests" may hold for one task, so the wording must give a sign of time, habit or ownership: "from now
on", "never", "we don't". A short remark without one is judged by the vector that recall has already made of it.
"""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np

from agents.lasting_forms import LASTING, NOT_LASTING, REPROACH
from memories.index.words import normalize
from providers.embedders.base import Vectors
from recall.pipeline.pastes import FENCE, typed_and_pasted

EDGE_CHARS = 400  # of each end of a long prompt. Its middle is a paste or a task's specification, not a remark
WEIGHTS_FILE = Path(__file__).parent / "data" / "lasting.json"  # `python -m fitting.lasting` writes it
REMARK = re.compile(r'[^\n?？"“「]{8,240}')
APOSTROPHE = re.compile("['’]")
REQUEST = re.compile(r"\b(?:can|could|would|will) you (?:please )?")
QUOTED = re.compile(r'`[^`]{1,200}`|"[^"]{1,200}"|“[^“”]{1,200}”|「[^「」]{1,200}」')
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|(?<=[!?])(?![\x00-\x7f])|\n")
# It belongs to the sentence after it.
OBJECTION = re.compile(r"\b(no|nope|wrong(?: \w+)?|incorrect|not right|不对|错了)(?:[.!]+\s+|[。!])")


def states_something_lasting(prompt: str, vector: Vectors | None = None) -> bool:
    """`vector` is the default model's, of the whole prompt."""
    return _is_worded_so(prompt) or (vector is not None and is_remark(prompt) and _log_odds(vector) > 0)


def is_remark(prompt: str) -> bool:
    """One short line that neither asks nor quotes."""
    return bool(REMARK.fullmatch(prompt)) and not NOT_LASTING.search(_plain(prompt))


def _log_odds(vector: Vectors) -> float:
    weights, intercept = _fitted()
    return float(weights @ vector) + intercept


@cache
def _fitted() -> tuple[Vectors, float]:
    fitted = json.loads(WEIGHTS_FILE.read_bytes())
    return np.array(fitted["weights"], np.float32), fitted["intercept"]


def _plain(text: str) -> str:
    return normalize(APOSTROPHE.sub("", text)).lower()


def _is_worded_so(prompt: str) -> bool:
    """In what was typed: neither a pasted log nor a quotation counts."""
    text = "\n\n".join(FENCE.split(prompt)[::2])
    if len(text) > 2 * EDGE_CHARS:
        text = f"{text[:EDGE_CHARS]}\n_{text[-EDGE_CHARS:]}"  # a cut is not the start of a clause
    typed = "\n".join(line for line in typed_and_pasted(text)[0] if not line.startswith(">"))
    plain = OBJECTION.sub(r"\1, ", QUOTED.sub("_", _plain(typed)))
    return any(_is_lasting(sentence.strip(" \t.!。-*")) for sentence in SENTENCE_END.split(plain))


def _is_lasting(sentence: str) -> bool:
    if REPROACH.search(sentence):
        return True
    if REQUEST.search(sentence):  # an order, put politely
        sentence = REQUEST.sub("", sentence).rstrip("?")
    if sentence.endswith("?"):  # its earlier clauses are only the background of the question
        return False
    return any(forms.search(sentence) for forms in LASTING) and not NOT_LASTING.search(sentence)
