"""Which stored section each new one continues, so that it keeps its vectors and whatever was written about it."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise
from uuid import UUID

from common.docs import Section
from memories.models import Node

WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
FIRST_HEADING = re.compile(r"\A(?:#+ [^\n]*|[^\n]*\n[=-]+)\n")
MIN_LIKENESS = 0.5
MAX_HOLDERS = 8  # a phrase that more sections have tells none apart, and counting it would take time in the square

Key = Callable[[str, str, str], Hashable]  # of a file, a disclosure and a content


class Matching:
    def __init__(self, stored: Sequence[Node], sections: Sequence[Section]) -> None:
        self.nodes: dict[int, Node] = {}  # by the section's place
        self._stored = {node.uuid: node for node in sorted(stored, key=lambda node: node.source_line)}
        self._sections = dict(enumerate(sections))

        self._pair_by(lambda file, _disclosure, content: (file, content))
        self._pair_by(lambda _file, _disclosure, content: content)
        self._pair_by(lambda file, _disclosure, content: (file, _body(content)))
        self._pair_alike()
        self.renamed = self._renamed_files(sections)  # the old name by the new
        self._pair_by(lambda file, disclosure, _content: (self.renamed.get(file, file), disclosure))
        self._pair_by(lambda file, disclosure, _content: (self.renamed.get(file, file), disclosure.split(" > ")[-1]))

    @property
    def left(self) -> list[Node]:
        return list(self._stored.values())

    def _pair_by(self, key: Key) -> None:
        waiting: dict[Hashable, deque[UUID]] = defaultdict(deque)
        for node in self._stored.values():
            waiting[key(node.source_file, node.disclosure, node.content)].append(node.uuid)
        for place, section in list(self._sections.items()) if waiting else ():
            if same := waiting.get(key(section.file, section.disclosure, section.content)):
                self._pair(place, same.popleft())

    def _pair_alike(self) -> None:
        """By the share of pairs of words that they have in common, the closest first."""
        phrases = {key: _phrases(node.content) for key, node in self._stored.items() if self._sections}
        holders = defaultdict(list)
        for key, own in phrases.items():
            for phrase in own:
                holders[phrase].append(key)
        alike = []
        for place, section in self._sections.items() if holders else ():
            own = _phrases(section.content)
            telling = (keys for phrase in own if len(keys := holders.get(phrase, [])) <= MAX_HOLDERS)
            for key, _count in Counter(key for keys in telling for key in keys).most_common(MAX_HOLDERS):
                likeness = 2 * len(own & phrases[key]) / (len(own) + len(phrases[key]))
                if likeness >= MIN_LIKENESS:
                    node = self._stored[key]
                    is_in_place = (node.source_file, node.disclosure) == (section.file, section.disclosure)
                    alike.append((not is_in_place, -likeness, place, node.path, key))
        for *_order, place, _path, key in sorted(alike):
            if place in self._sections and key in self._stored:
                self._pair(place, key)

    def _pair(self, place: int, key: UUID) -> None:
        del self._sections[place]
        self.nodes[place] = self._stored.pop(key)

    def _renamed_files(self, sections: Sequence[Section]) -> Mapping[str, str]:
        """A file that is gone became the new file that most of its sections went to."""
        present = {section.file for section in sections}
        former = {node.source_file for node in (*self.nodes.values(), *self._stored.values())}
        moves = Counter((sections[place].file, node.source_file) for place, node in self.nodes.items())
        renamed: dict[str, str] = {}
        for (new, old), _count in moves.most_common():
            if new not in former and old not in present and new not in renamed:
                renamed[new] = old
                present.add(old)
        return renamed


def _body(content: str) -> str:
    return FIRST_HEADING.sub("", content).strip()


def _phrases(content: str) -> set[tuple[str, str]]:
    return set(pairwise(WORD.findall(_body(content).lower())))
