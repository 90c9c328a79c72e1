"""Spotting a prompt that corrects the agent, or states something that will outlast the conversation.

Only the wording is read. "Don't touch the tests" may hold for one task, so an order counts only beside a sign of
time, habit or ownership: "from now on", "never", "we don't".
"""

import re

from agents.lasting_forms import LASTING, NOT_LASTING, REPROACH
from memories.index.words import normalize
from recall.pipeline.pastes import FENCE, typed_and_pasted

EDGE_CHARS = 400  # of each end of a long prompt. Its middle is a paste or a task's specification, not a remark
APOSTROPHE = re.compile("['’]")
REQUEST = re.compile(r"\b(?:can|could|would|will) you (?:please )?")
QUOTED = re.compile(r'`[^`]{1,200}`|"[^"]{1,200}"|“[^“”]{1,200}”|「[^「」]{1,200}」')
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|(?<=[!?])(?![\x00-\x7f])|\n")
# It belongs to the sentence after it.
OBJECTION = re.compile(r"\b(no|nope|wrong(?: \w+)?|incorrect|not right|不对|错了)(?:[.!]+\s+|[。!])")


def states_something_lasting(prompt: str) -> bool:
    """In what was typed: neither a pasted log nor a quotation counts."""
    text = "\n\n".join(FENCE.split(prompt)[::2])
    if len(text) > 2 * EDGE_CHARS:
        text = f"{text[:EDGE_CHARS]}\n_{text[-EDGE_CHARS:]}"  # a cut is not the start of a clause
    typed = "\n".join(line for line in typed_and_pasted(text)[0] if not line.startswith(">"))
    plain = normalize(APOSTROPHE.sub("", typed)).lower()
    plain = OBJECTION.sub(r"\1, ", QUOTED.sub("_", plain))
    return any(_is_lasting(sentence.strip(" \t.!。-*")) for sentence in SENTENCE_END.split(plain))


def _is_lasting(sentence: str) -> bool:
    if REPROACH.search(sentence):
        return True
    if REQUEST.search(sentence):  # an order, put politely
        sentence = REQUEST.sub("", sentence).rstrip("?")
    if sentence.endswith("?"):  # its earlier clauses are only the background of the question
        return False
    return any(forms.search(sentence) for forms in LASTING) and not NOT_LASTING.search(sentence)
