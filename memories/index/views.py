"""The texts that stand for a node in the search by meaning.

The glossary is in none of them. So adding a term changes no vector, and can only raise the memory's score.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from memories.index.models import WrittenViews
from memories.models import Memory, Node

VIEWS_RECIPE = 1  # raise it when a node would get other views: every server then fills a new space by itself

GIST_BYTES = 2000  # about the 512 tokens that a small model reads
SHORT_GIST_BYTES = 320  # a third of the time that a section's whole gist takes
PASSAGE_BYTES = 200
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？；\n])")
RUN = re.compile(r".{1,400}(?:\s|$)|.{1,200}", re.DOTALL)  # for text with no full stops
SERIAL_NUMBER = re.compile(r"\d+|[a-z]\d{3,}")


class ViewKind(IntEnum):
    GIST = 0  # the memory as a whole
    QUESTION = 1  # the situation in which it matters
    PASSAGE = 2  # a sentence or two; together they cover all of the content
    WRITTEN = 3  # a gist by the view LLM
    EXAMPLE = 4  # a prompt that it was taught to answer; recall weighs these apart from the rest
    LIKELY = 5  # a likely prompt


@dataclass(frozen=True)
class View:
    kind: ViewKind
    text: str

    @property
    def digest(self) -> int:
        return text_digest(self.text)


def source_digest(memory: Memory) -> int:
    """Of everything that the view LLM reads."""
    return text_digest(f"{memory.uri.title}\0{memory.disclosure}\0{memory.content}")


def likely_prompts_by_node(nodes: Sequence[Node]) -> dict[int, list[str]]:
    """Its writer's, and the view LLM's from while it had none. Those stay, so that adding one takes nothing away."""
    prompts = {node.pk: node.likely_prompts for node in nodes}
    for node_id, questions in WrittenViews.objects.filter(node__id__any=prompts).values_list("node", "questions"):
        prompts[node_id] = list(dict.fromkeys([*prompts[node_id], *questions]))
    return prompts


def views_by_node(nodes: Sequence[Node]) -> dict[int, list[View]]:
    """The plain views, and any that an LLM wrote."""
    prompts = likely_prompts_by_node(nodes)
    views = {node.pk: views_of(node, prompts[node.pk]) for node in nodes}
    for node_id, gists in WrittenViews.objects.filter(node__id__any=views).values_list("node", "gists"):
        views[node_id] += [View(ViewKind.WRITTEN, text) for text in gists]
    return views


def views_of(memory: Memory, likely_prompts: Sequence[str] = ()) -> list[View]:
    title = "" if SERIAL_NUMBER.fullmatch(memory.uri.title) else memory.uri.title.replace("_", " ")
    disclosure = memory.disclosure.strip()
    gist = ". ".join(filter(None, [title, f"{disclosure} {memory.content}".strip()])) or memory.uri.title
    views = [View(ViewKind.GIST, gist.encode()[:GIST_BYTES].decode(errors="ignore"))]
    if disclosure:
        views.append(View(ViewKind.QUESTION, disclosure))
    views += [View(ViewKind.EXAMPLE, text) for text in memory.examples]
    views += [View(ViewKind.LIKELY, text) for text in likely_prompts or memory.likely_prompts]
    return views + [View(ViewKind.PASSAGE, text) for text in dict.fromkeys(passages(memory.content))]


def short_gist(gist: View) -> View:
    """Stands in for it while a large sync is being embedded."""
    return View(gist.kind, gist.text.encode()[:SHORT_GIST_BYTES].decode(errors="ignore"))


def passages(content: str) -> Iterator[str]:
    passage = ""
    for sentence in SENTENCE_END.split(content):
        for run in filter(str.strip, RUN.findall(sentence)):
            if passage and len(passage.encode()) + len(run.encode()) > PASSAGE_BYTES:
                yield passage.strip()
                passage = ""
            passage += f"{run} "
    if passage:
        yield passage.strip()


def text_digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
