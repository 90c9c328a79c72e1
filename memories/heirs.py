"""Which part of a split memory a prompt is about."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

from common.text import clip, one_line
from memories.index.space_embedding import embed_in
from memories.index.spaces import serving_space
from memories.index.words import terms
from memories.models import Memory
from providers.embedders.base import EmbedderError, Role

PROMPT_LISTS = ("examples", "likely_prompts")
EMBED_TIMEOUT_S = 5
EMBEDDED_CHARS = 1000


def hand_down_prompts(parent: Memory, family: Sequence[Memory]) -> None:
    """Share a parent's prompts among what is left of it and its new children, none of which is saved."""
    lists = {name: getattr(parent, name) for name in PROMPT_LISTS}
    for member, name in product(family, lists):
        setattr(member, name, [])
    places = {prompt: _closest_by_words(prompt, family) for prompts in lists.values() for prompt in prompts}
    if not family[0].content.strip():  # so it cannot keep those that share no word with any part, as is usual
        places |= _closest_by_meaning([prompt for prompt in places if len(places[prompt]) > 1], family, places)
    for name, prompts in lists.items():
        for prompt in prompts:
            getattr(family[places[prompt][0]], name).append(prompt)


def closest(prompt: str, family: Sequence[Memory]) -> int:
    """The place of the one that a prompt is about. In a tie, the first: a parent leads to its children."""
    return _closest_by_words(prompt, family)[0]


def _closest_by_words(prompt: str, family: Sequence[Memory]) -> list[int]:
    """All that tie. One that was taught the prompt wins, and one with no content is never recalled."""
    asked = set(terms(prompt))
    ranks = [
        (
            bool(each.content.strip()),
            any(example in one_line(prompt) for example in each.examples),
            len(asked.intersection(terms(f"{each.disclosure} {each.content}"))),
        )
        for each in family
    ]
    best = max(ranks)
    return [place for place, rank in enumerate(ranks) if rank == best]


def _closest_by_meaning(
    prompts: Sequence[str], family: Sequence[Memory], tied: Mapping[str, list[int]]
) -> dict[str, list[int]]:
    """The best of the places that tied for each prompt. Nothing, if there is no embedder to ask."""
    if prompts and (space := serving_space()) and space.dimension:
        with suppress(EmbedderError):
            texts = [clip(f"{each.disclosure}\n{each.content}".strip(), EMBEDDED_CHARS) or "-" for each in family]
            parts = embed_in(space, texts, Role.MEMORY, EMBED_TIMEOUT_S)
            likeness = embed_in(space, prompts, Role.PROMPT, EMBED_TIMEOUT_S) @ parts.T
            return {
                prompt: [max(tied[prompt], key=row.__getitem__)] for prompt, row in zip(prompts, likeness, strict=True)
            }
    return {}
