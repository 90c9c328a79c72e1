"""What a memory's own text shows, with no log: that it is broad, or that its disclosure says nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from common.batches import batches
from memories.advice import telling_terms
from memories.index import views
from memories.index.calibration import background_prompts
from memories.index.words import terms
from upkeep.findings.models import FindingKind
from upkeep.findings.subjects import Facts, Flaw, Subject, subjects_with_ids
from upkeep.findings.vectors import MAX_PASSAGES, StoredVectors, Views

BATCH = 100  # each may have dozens of vectors
MIN_PASSAGES, LONG_PASSAGES = 3, 8
# Below this mean closeness of its passages, a memory is broad if as many of them have glossary terms of their own.
# Meaning alone does not tell: the usual paragraph on one topic is at 0.22, and merged notes are at 0.16.
ANCHORS_BY_COHERENCE = ((0.12, 0), (0.2, 2), (0.28, 3))
ANCHORS_ALONE = 4
EVERYDAY_PROMPTS, EVERYDAY_TERMS = 20, 3  # a glossary is a catch-all if it matches as many, with as many terms
EVERYDAY_TERM_PROMPTS = 3
VAGUE_MARGIN = 0.12  # a disclosure is this much closer to everyday prompts than to its own content


def shape_flaws(due: Sequence[int], vectors: StoredVectors) -> Iterator[Flaw]:
    for batch in batches(due, BATCH):
        passages, questions = (vectors.views(batch, kind) for kind in (views.ViewKind.PASSAGE, views.ViewKind.QUESTION))
        for subject in subjects_with_ids(batch):
            if subject.is_boot:
                continue
            if facts := _topics(subject, passages.get(subject.id), vectors) | _catch_all(subject.glossary):
                yield Flaw(FindingKind.BROAD, subject.mark, text=facts)
            if weakness := _weakness(subject, questions.get(subject.id), passages.get(subject.id), vectors):
                yield Flaw(FindingKind.DISCLOSURE, subject.mark, text={"weakness": weakness})


def everyday_terms(glossary: Sequence[str]) -> dict[str, set[int]]:
    """Those that several of the built-in prompts contain, each with the numbers of those prompts."""
    index = _everyday_index()
    matches = {
        entry: set.intersection(*(index.get(term, set()) for term in of_entry))
        for entry in glossary
        if (of_entry := terms(entry))
    }
    return {entry: prompts for entry, prompts in matches.items() if len(prompts) >= EVERYDAY_TERM_PROMPTS}


def _catch_all(glossary: Sequence[str]) -> Facts:
    if len(glossary) < EVERYDAY_TERMS:
        return {}
    matches = everyday_terms(glossary)
    count = len(set().union(*matches.values()))
    return {"everyday": count} if len(matches) >= EVERYDAY_TERMS and count >= EVERYDAY_PROMPTS else {}


@cache
def _everyday_index() -> dict[str, set[int]]:
    index = defaultdict(set)
    for number, prompt in enumerate(background_prompts()):
        for term in terms(prompt):
            index[term].add(number)
    return dict(index)


def _topics(subject: Subject, embedded: Views | None, vectors: StoredVectors) -> Facts:
    passages = list(islice(views.passages(subject.start), MAX_PASSAGES))
    if len(passages) < MIN_PASSAGES:
        return {}
    needed: float = ANCHORS_ALONE
    if embedded and len(embedded.vectors) >= MIN_PASSAGES:
        cosines = (embedded.vectors @ embedded.vectors.T)[np.triu_indices(len(embedded.vectors), 1)]
        coherence = vectors.calibration.closeness(float(cosines.mean()))
        needed = next((anchors for below, anchors in ANCHORS_BY_COHERENCE if coherence < below), math.inf)
    if needed and len(passages) >= LONG_PASSAGES:
        needed += 1  # the terms of a long note on one topic fall into different parts of it by chance
    broad = not needed or (len(subject.glossary) >= needed and _anchors(passages, subject.glossary) >= needed)
    return {"passages": len(passages)} if broad else {}


def _anchors(passages: Sequence[str], glossary: Sequence[str]) -> int:
    """How many glossary terms point at parts of the text that do not overlap."""
    held = [set(terms(passage)) for passage in passages]
    homes = [
        {place for place, own in enumerate(held) if own.issuperset(entry)} for entry in map(terms, glossary) if entry
    ]
    taken: set[int] = set()
    count = 0
    for home in sorted(filter(None, homes), key=len):
        if taken.isdisjoint(home):
            taken |= home
            count += 1
    return count


def _weakness(subject: Subject, question: Views | None, passages: Views | None, vectors: StoredVectors) -> str:
    if not subject.disclosure.strip():
        return "missing"
    if not (telling := telling_terms(subject.disclosure)):
        return "generic"
    if question and passages:
        own = float((passages.vectors @ question.vectors[0]).max())
        if vectors.calibration.closeness(question.hubness) - vectors.calibration.closeness(own) >= VAGUE_MARGIN:
            named = subject.terms.union(*map(terms, [subject.path.replace("_", " "), *subject.glossary]))
            return "" if telling & named else "generic"
    return ""
