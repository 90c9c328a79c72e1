"""Turning one broad memory into a parent with focused children."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import count
from uuid import UUID

from common.markdown import blocks_of
from common.sections import between_lines, cut_by_heading
from common.text import clip, one_line, with_newlines
from memories.heirs import hand_down_prompts
from memories.history import Author
from memories.index.views import SENTENCE_END
from memories.index.words import terms
from memories.models import Change, Node
from memories.selectors import node_with_uuid
from memories.services import Draft, Edit, create_memories, one_change, update_memory
from memories.sources import refuse_followed
from memories.uris import title_words

MAX_PARTS = 30
TITLE_WORDS = 4
TITLE_BYTES = 60  # Chinese has no spaces, so its first "word" is a whole clause
DISCLOSURE_CHARS = 100
SMALL_WORDS = frozenset(
    ["a", "an", "the", "is", "are", "to", "of", "in", "on", "for", "and", "we", "our", "by", "with"]
)

# Told the parent and its new children, inside that transaction. This is how saved checks, layers up, follow their text.
SPLIT_LISTENERS: list[Callable[[Sequence[Node]], None]] = []


def propose_split(node: Node) -> tuple[str, list[Draft]]:
    """What stays in the parent, and a child for each heading, or else each paragraph. No text is dropped."""
    opening, sections = _sections(with_newlines(node.content))
    if len(sections) > MAX_PARTS:
        sections[MAX_PARTS - 1 :] = [("", "\n\n".join(text for _, text in sections[MAX_PARTS - 1 :]))]
    taken = {child.uri.title for child in node.children.addresses()}
    drafts = []
    for heading, text in sections:
        title = free_title(heading or text, taken)
        taken.add(title)
        drafts.append(Draft(node.uri, title, text, heading or _first_words(text), glossary_in(text, node.glossary)))
    return opening, drafts


def free_title(text: str, taken: Container[str]) -> str:
    """A valid title from the first words of any text."""
    words = [word for word in title_words(text[:200]) if word not in SMALL_WORDS][:TITLE_WORDS]
    while len(words) > 1 and len("_".join(words).encode()) > TITLE_BYTES:
        words.pop()
    stem = "_".join(words).encode()[:TITLE_BYTES].decode(errors="ignore") or "part"
    return next(title for title in (stem if n == 1 else f"{stem}_{n}" for n in count(1)) if title not in taken)


def glossary_in(text: str, glossary: Sequence[str]) -> list[str]:
    """The entries that go with this part of a memory."""
    own = set(terms(text))
    return [entry for entry in glossary if own.issuperset(terms(entry))]


def split_memory(node_uuid: UUID, parent: Edit, children: Sequence[Draft], author: Author) -> list[Node]:
    """Returns the parent, and then its new children. Each prompt goes to the part that it is about."""
    node = node_with_uuid(node_uuid)
    refuse_followed(node)
    stays = Node(
        content=node.content if parent.content is None else parent.content,
        disclosure=parent.disclosure or node.disclosure,
    )
    parts = [stays, *(Node(content=child.content, disclosure=child.disclosure) for child in children)]
    hand_down_prompts(node, parts)  # it may wait for the embedder, so it comes before the lock
    drafts = [
        replace(child, examples=part.examples, likely_prompts=part.likely_prompts)
        for child, part in zip(children, parts[1:], strict=True)
    ]
    edit = replace(
        parent,
        examples_remove=[prompt for draft in drafts for prompt in draft.examples],
        likely_prompts_remove=[prompt for draft in drafts for prompt in draft.likely_prompts],
    )
    with one_change(Change.Operation.SPLIT if drafts else None):
        family = [update_memory(node_uuid, edit, author).node, *create_memories(drafts, author)]
        for listener in SPLIT_LISTENERS:
            listener(family)
    return family


def written_since(opened: str, present: str) -> str:
    """What a text has gained, in whole paragraphs unless it was only appended to."""
    opened, present = with_newlines(opened).rstrip(), with_newlines(present).rstrip()
    if present.startswith(f"{opened}\n"):
        return present.removeprefix(opened).strip("\n")
    known = set(opened.split("\n\n"))
    return "\n\n".join(paragraph for paragraph in present.split("\n\n") if paragraph not in known)


def _first_words(text: str) -> str:
    """A start for the owner to turn into a situation."""
    return clip(one_line(SENTENCE_END.split(text, maxsplit=1)[0]).lstrip("-*# "), DISCLOSURE_CHARS)


def _sections(content: str) -> tuple[str, list[tuple[str, str]]]:
    opening, sections = cut_by_heading(content)
    if sections:
        return opening, sections
    tokens = blocks_of(content)
    # Code and lists stay with the paragraph that leads into them, unless the list is all there is.
    for opener, depth in (("paragraph_open", 0), ("list_item_open", 1)):
        starts = [token.map[0] for token in tokens if (token.type, token.level) == (opener, depth) and token.map]
        if len(starts) > 1:
            opening, *texts = between_lines(content, [0, *starts])
            return opening, [("", text) for text in texts]
    sentences = list(filter(str.strip, SENTENCE_END.split(content))) if "```" not in content else []
    return ("", [("", sentence.strip()) for sentence in sentences]) if len(sentences) > 1 else (content, [])
