"""A Markdown file as properties and a body, and back."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from itertools import pairwise

import yaml

from common.text import with_newlines

FENCED = re.compile(r"\s*---[ \t]*\n(?P<yaml>.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
PLAIN_PROPERTY = re.compile(r"(?P<key>[ \t]*[\w-]+):\s+(?P<value>[^\"'\[{|>\s].*)")
ENTRY_START = re.compile(r"\n(?=[^\s-])")
ONE_LINE_ENTRY = re.compile(r"(?P<key>[\w-]+):[^\S\n]+(?P<value>\S.*+)\s*")
LIST_ENTRY = re.compile(r"[\w-]+:[ \t]*\n\s*- ")
TAG_ITEM = re.compile(r"^([ \t]*- +)(#\S+)[ \t]*$", re.MULTILINE)
# Valid YAML that means something else: `PR #42` and `#ops` as comments, a template's `{{title}}` as a mapping.
MISREAD = re.compile(r"\{\{|#\S|(?!\d+\s+#)[^\"'\[{|>#].*\s#\S")
TEXT_AFTER_CLOSER = re.compile(r"(?:\[.*\]|\".*\"|'.*').")
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MAX_NESTING = 20
SYNTAX = re.compile(r"\\(?:U\w{8}|u\w{4}|x\w{2}|.)|[\s:,\[\]{}\"'|>+-]")


@dataclass
class Property:
    line: int
    values: list[str] = field(default_factory=list)
    is_list: bool = False
    later_lines: list[int] = field(default_factory=list)  # where the key is repeated


@dataclass(frozen=True)
class Entry:
    """A key with the lines up to the next, as they were written. Those before the first key have a blank one."""

    key: str
    line: int
    text: str


@dataclass(frozen=True)
class Document:
    properties: dict[str, Property]  # by key in lowercase
    body: str
    body_line: int
    is_malformed: bool = False  # and so the front matter is still in the body
    entries: list[Entry] = field(default_factory=list)

    def is_whole(self, entry: Entry) -> bool:
        """Whether its property holds all of its text. YAML drops what looks like a comment, an alias or a tag."""
        found = self.properties.get(entry.key)
        if found is None or found.later_lines:
            return False
        return Counter(SYNTAX.sub("", entry.text).casefold()) <= Counter("".join([entry.key, *found.values]).casefold())

    def first(self, *keys: str) -> tuple[str, int]:
        """The text and line of the first of these properties that has a value."""
        for key in keys:
            if (found := self.properties.get(key)) and any(found.values):
                return ", ".join(found.values), found.line
        return "", 1


def tidy(text: str) -> str:
    """Without what editors and git change unasked: line endings, and blank lines at either end."""
    text = with_newlines(text).rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


def parse(text: str, known_keys: Set[str]) -> Document:
    text = with_newlines(text)
    fenced, properties = FENCED.match(text), None
    if fenced:
        first_line = text.count("\n", 0, fenced.start("yaml")) + 1
        block = _each_entry(_quote_misread, fenced["yaml"])
        properties = _properties(block, first_line) if block.strip() else {}
        if properties is None:
            block = _each_entry(_quote_false_start, block)
            properties = _properties(block, first_line) or _properties(_quote_plain_values(block), first_line)
    if properties and known_keys.isdisjoint(properties):  # it may be prose between two rules: `Warning: never ...`
        fenced, properties = None, None
    rest = text[fenced.end() :] if fenced and properties is not None else text
    body_line = text.count("\n", 0, len(text) - len(rest.lstrip())) + 1
    entries = _entries(fenced["yaml"], first_line, properties) if fenced and properties else []
    return Document(properties or {}, tidy(rest), body_line, bool(fenced) and properties is None, entries)


def fence(entries: list[str]) -> str:
    return "\n".join(["---", *entries, "---"]) if entries else ""


def render(properties: Mapping[str, str | int | list[str]], body: str) -> str:
    lines = "".join(f"{key}: {_flow(value)}\n" for key, value in properties.items())
    return f"---\n{lines}---\n\n{body}\n"


def _entries(block: str, first_line: int, properties: dict[str, Property]) -> list[Entry]:
    lines = block.split("\n")
    keys = {first_line: ""} | {line: key for key, each in properties.items() for line in (each.line, *each.later_lines)}
    return [
        Entry(keys[start], start, text)
        for start, end in pairwise([*sorted(keys), first_line + len(lines)])
        if (text := "\n".join(lines[start - first_line : end - first_line]).rstrip())
    ]


def _flow(value: str | int | list[str]) -> str:
    """JSON is YAML, once the characters that YAML forbids, or reads as line breaks, are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _each_entry(mend: Callable[[str], str], block: str) -> str:
    """An entry is a top-level key with the lines that continue it. Mending one keeps its number of lines."""
    return "\n".join(map(mend, ENTRY_START.split(block)))


def _quote_misread(entry: str) -> str:
    if (found := ONE_LINE_ENTRY.fullmatch(entry)) and MISREAD.match(found["value"]):
        return _quoted(found)
    return TAG_ITEM.sub(lambda item: item[1] + _flow(item[2]), entry) if LIST_ENTRY.match(entry) else entry


def _quote_false_start(entry: str) -> str:
    """`[WIP] the plan` and `[[A]], [[B]]` open like a list, but are text."""
    found = ONE_LINE_ENTRY.fullmatch(entry)
    if found and TEXT_AFTER_CLOSER.match(found["value"]) and _properties(entry, 1) is None:
        return _quoted(found)
    return entry


def _quoted(entry: re.Match[str]) -> str:
    return f"{entry['key']}: {_flow(entry['value'].strip())}{entry.string[entry.end('value') :]}"


def _quote_plain_values(block: str) -> str:
    """Agents write `description: Deploys: how and when`, which YAML refuses."""
    lines = ((line, PLAIN_PROPERTY.fullmatch(line)) for line in block.split("\n"))
    return "\n".join(f"{plain['key']}: {_flow(plain['value'].strip())}" if plain else line for line, plain in lines)


def _properties(block: str, first_line: int) -> dict[str, Property] | None:
    """Reads events, not objects: they carry line numbers, leave `no` and `1.10` as text, and expand no alias."""
    properties: dict[str, Property] = {}
    depth, current = 0, None
    try:
        for event in yaml.parse(block, LOADER):
            if isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
                current = current if depth > 1 else None
            elif isinstance(event, yaml.MappingStartEvent) and depth == 0:
                depth = 1
            elif not isinstance(event, yaml.NodeEvent):
                continue
            elif current is None:
                if depth != 1 or not isinstance(event, yaml.ScalarEvent):
                    return None
                line = first_line + (event.start_mark.line if event.start_mark else 0)
                current = properties.setdefault(event.value.strip().lower(), Property(line))
                if current.line != line:
                    current.later_lines.append(line)
            elif isinstance(event, yaml.CollectionStartEvent):
                depth, current.is_list = depth + 1, True
                if depth > MAX_NESTING:
                    return None
            else:
                if isinstance(event, yaml.ScalarEvent) and (event.style or event.value not in ("null", "~")):
                    current.values.append(event.value)
                current = current if depth > 1 else None
    except yaml.YAMLError:
        return None
    return properties or None
