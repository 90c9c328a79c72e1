"""Planting faults of every kind in a labelled library. It knows nothing of how findings are made."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from memories.boot import BOOT_URIS
from memories.caps import PRIORITY_CAPS
from memories.index import lexicon
from memories.index.views import SENTENCE_END
from memories.index.words import HAN, segmenter, stem
from memories.uris import Uri
from recall.evaluation.labelled import Case, LabelledLibrary, LabelledMemory

WRITTEN = yaml.safe_load((Path(__file__).parent / "faults.yaml").read_text(encoding="utf-8"))
OF_EACH = 4
PROMPTS_FOR_A_NOTE = {"obsolete": (8, 16), "in_other_words": (4, 8), "one_language": (4, 8)}
SWAPPED_WORDS, DROPPED_WORDS = 0.5, 0.1


@dataclass(frozen=True)
class Fault:
    kind: str
    variety: str
    uris: frozenset[str]


class Planting:
    def __init__(self, library: LabelledLibrary, seed: int) -> None:
        self.rng = random.Random(seed)
        self.memories = {memory.uri: memory for memory in library.memories or []}
        self.cases = list(library.cases)
        self.faults: list[Fault] = []
        self.merged_into: dict[str, str] = {}
        parents = {str(Uri.parse(uri).parent) for uri in self.memories}
        self.folders = sorted(parents)
        self.untouched = [uri for uri in self.memories if uri not in parents and Uri.parse(uri) not in BOOT_URIS]
        self.rng.shuffle(self.untouched)
        for plant in (self._duplicates, self._broad, self._disclosures, self._priorities, self._with_prompts):
            plant()

    def _duplicates(self) -> None:
        for variety, change in (("copy", self._copy), ("reworded", self._reword), ("contradiction", self._contradict)):
            for _ in range(OF_EACH - 1):
                first = self._take()
                folder = self.rng.choice([str(Uri.parse(first.uri).parent)] * 2 + self.folders[:1])
                disclosure = self.rng.choice([first.disclosure, self._reword(first.disclosure)])
                title = "_".join(re.findall("[a-z]{4,}", first.content.lower())[:2]) or "note"
                second = self._add([title, disclosure, change(first.content), first.glossary[:1]], folder)
                self._record("duplicate", variety, first.uri, second)
        for pair in self.rng.sample(WRITTEN["said_twice"], OF_EACH):
            folder = self.rng.choice(self.folders)
            self._record("duplicate", "written anew", *(self._add(note, folder) for note in pair))

    def _broad(self) -> None:
        for _ in range(OF_EACH):
            first, *rest = parts = [self._take() for _ in range(self.rng.randint(3, 6))]
            self.memories[first.uri] = first.model_copy(
                update={
                    "content": self.rng.choice(["\n\n", "\n- ", " "]).join(part.content for part in parts),
                    "glossary": sorted({term for part in parts for term in part.glossary}),
                }
            )
            for part in rest:
                del self.memories[part.uri]
                self.merged_into[part.uri] = first.uri
            self._record("broad", "merged", first.uri)
        for note in self.rng.sample(WRITTEN["catch_alls"], 2):
            self._record("broad", "catch-all", self._add(note))

    def _disclosures(self) -> None:
        for disclosure in ["", "", *self.rng.sample(WRITTEN["vague_disclosures"], OF_EACH)]:
            memory = self._take()
            self.memories[memory.uri] = memory.model_copy(update={"disclosure": disclosure})
            self._record("disclosure", "vague" if disclosure else "missing", memory.uri)

    def _priorities(self) -> None:
        for note in self.rng.sample(WRITTEN["never_asked"], OF_EACH):
            held = [memory.priority for memory in self.memories.values()]
            if free := [priority for priority, cap in PRIORITY_CAPS.items() if held.count(priority) < cap]:
                self._record("priority", "never asked for", self._add(note, priority=self.rng.choice(free)))

    def _with_prompts(self) -> None:
        for kind, variety in (("unused", "obsolete"), ("missed", "in_other_words"), ("language", "one_language")):
            for written in self.rng.sample(WRITTEN[variety], OF_EACH):
                uri = self._add(written["note"])
                prompts = [
                    phrasing.format(subject)
                    for subject in written["subjects"]
                    for phrasing in WRITTEN["phrasings"][_language(subject)]
                ]
                for prompt in self.rng.sample(prompts, self.rng.randint(*PROMPTS_FOR_A_NOTE[variety])):
                    self.cases.append(Case(query=prompt, relevant=[] if kind == "unused" else [uri]))
                self._record(kind, variety.replace("_", " "), uri)

    def _take(self) -> LabelledMemory:
        if not self.untouched:
            raise SystemExit("The library is too small. Use one with at least 50 memories that have no children.")
        return self.memories[self.untouched.pop()]

    def _add(self, note: Sequence, folder: str = "", priority: int = 2) -> str:
        title, disclosure, content, glossary = note
        uri = str(Uri.parse(folder or self.rng.choice(self.folders)).child(title))
        while uri in self.memories or uri in self.merged_into:
            uri += "_2"
        self.memories[uri] = LabelledMemory(
            uri=uri, content=content, disclosure=disclosure, glossary=glossary, priority=priority
        )
        return uri

    def _record(self, kind: str, variety: str, *uris: str) -> None:
        self.faults.append(Fault(kind, variety, frozenset(uris)))

    def _copy(self, text: str) -> str:
        return self.rng.choice(WRITTEN["lead_ins"][_language(text)]) + text

    def _reword(self, text: str) -> str:
        """Its sentences in another order, with synonyms for many words and some left out."""
        sentences = SENTENCE_END.split(text)
        self.rng.shuffle(sentences)
        return "".join(map(self._other_word, segmenter().lcut(" ".join(sentences))))

    def _other_word(self, word: str) -> str:
        related = lexicon.related(stem(word.lower()))
        synonyms = sorted(other for other in related if _language(other) == _language(word))
        if synonyms and self.rng.random() < SWAPPED_WORDS:
            return max(synonyms, key=related.__getitem__)
        return "" if word.isalpha() and self.rng.random() < DROPPED_WORDS else word

    def _contradict(self, text: str) -> str:
        """The start of it, with other numbers or else taken back."""
        sentences = list(filter(str.strip, SENTENCE_END.split(text)))
        start = " ".join(sentences[: max(2, len(sentences) * 2 // 3)])
        changed = re.sub(r"\d+", lambda number: str(int(number[0]) + self.rng.randint(1, 30)), start)
        return changed if changed != start else start + self.rng.choice(WRITTEN["reversals"][_language(text)])


def _language(text: str) -> str:
    return "zh" if HAN.search(text) else "en"
