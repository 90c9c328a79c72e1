"""Whether a glossary would catch a prompt, and which terms would make it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from memories.advice import telling_terms
from memories.index.lexicon import related
from memories.index.words import HAN, squeezed, stem, terms, words
from memories.models import Node
from memories.policy import MAX_GLOSSARY_TERMS
from recall.pipeline.asks import FILLER
from recall.pipeline.vocabulary import Vocabulary
from upkeep.findings.shapes import everyday_terms

MAX_SUGGESTED = 4
MIN_WEIGHT = 0.3
SURE_TRANSLATION = 0.8


def is_cued(cues: Iterable[str], prompt: str) -> bool:
    held, whole = set(terms(prompt)), squeezed(prompt)
    return any(
        bool(own := terms(cue)) and (held.issuperset(own) or bool(HAN.search(cue) and squeezed(cue) in whole))
        for cue in cues
    )


def translations(entry: str) -> list[str]:
    """The lexicon's terms in the other language. It has too many wrong ones to offer any that no prompt used."""
    sure = (term for term, strength in related(" ".join(terms(entry))).items() if strength >= SURE_TRANSLATION)
    return [term for term in sure if len(term) > 1 and bool(HAN.search(term)) != bool(HAN.search(entry))]


def terms_to_add(node: Node, prompts: Sequence[str]) -> list[str]:
    """Telling words that recur in the prompts, or mean what a glossary term means. One prompt alone proves nothing."""
    spellings = {stem(word): word for prompt in prompts for word in words(prompt) if len(word) > 1}
    counts = Counter(term for prompt in set(prompts) for term in (telling_terms(prompt) & spellings.keys()) - FILLER)
    vocabulary = Vocabulary()
    vocabulary.learn(counts)
    meant = {term for entry in node.glossary for term in translations(entry)}
    merits = {
        spellings[term]: (count + (term in meant)) * vocabulary.weights[term]
        for term, count in sorted(counts.items())
        if count + (term in meant) > 1 and vocabulary.weights[term] >= MIN_WEIGHT and not term.isdigit()
    }
    best = max(merits.values(), default=0)
    found = sorted((word for word in merits if merits[word] >= best / 2), key=lambda word: -merits[word])
    unwanted = everyday_terms(found).keys()
    new = [word for word in found if word not in unwanted and not is_cued(node.glossary, word)]
    new = [word for word in new if not any(word != other and HAN.match(word) and word in other for other in new)]
    return new[: min(MAX_SUGGESTED, max(MAX_GLOSSARY_TERMS - len(node.glossary), 0))]
