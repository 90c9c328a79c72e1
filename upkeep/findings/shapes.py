"""What a memory's own text shows, with no log: that it is broad, or that its cues are weak or missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from common.batches import batches
from memories.advice import telling_terms
from memories.index import views
from memories.index.calibration import background_prompts
from memories.index.words import terms
from memories.models import Node
from upkeep.findings.models import FindingKind
from upkeep.findings.subjects import Facts, Flaw, Subject, subjects_with_ids
from upkeep.findings.topics import several_topics
from upkeep.findings.vectors import StoredVectors, Views

BATCH = 100  # each may have dozens of vectors
EVERYDAY_PROMPTS, EVERYDAY_TERMS = 20, 3  # a glossary is a catch-all if it matches as many, with as many terms
EVERYDAY_TERM_PROMPTS = 3
VAGUE_MARGIN = 0.12  # a disclosure is this much closer to everyday prompts than to its own content


def shape_flaws(due: Sequence[int], vectors: StoredVectors) -> Iterator[Flaw]:
    for batch in batches(due, BATCH):
        passages, questions = (vectors.views(batch, kind) for kind in (views.ViewKind.PASSAGE, views.ViewKind.QUESTION))
        unprompted = _unprompted(batch)
        for subject in subjects_with_ids(batch):
            if subject.is_boot:
                continue
            own, question = passages.get(subject.id), questions.get(subject.id)
            if facts := several_topics(subject, own, question, vectors) | _catch_all(subject.glossary):
                yield Flaw(FindingKind.BROAD, subject.mark, text=facts)
            if weakness := _weakness(subject, question, own, vectors):
                yield Flaw(FindingKind.DISCLOSURE, subject.mark, text={"weakness": weakness})
            if subject.id in unprompted and subject.start.strip():
                yield Flaw(FindingKind.LIKELY_PROMPTS, subject.mark, text={"unprompted": True})


def _unprompted(ids: Sequence[int]) -> set[int]:
    prompts = views.likely_prompts_by_node(list(Node.everyones.filter(pk__any=ids).only("likely_prompts")))
    return {node_id for node_id, of_node in prompts.items() if not of_node}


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
