"""One file as the fields of a memory, fitted to the library's rules."""

import re
from collections.abc import Container, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import clip, one_line, storable
from credentials.spotting import credentials_in, without_credentials
from memories import policy
from memories.models import Memory
from memories.transfer import front_matter
from memories.transfer.front_matter import Document, tidy
from memories.transfer.report import Remark, RemarkKind
from memories.uris import Uri, check_domain, check_size, check_title

NAME_KEYS = ("title", "name")
DISCLOSURE_KEYS = ("disclosure", "description", "summary")
TAG_KEYS = ("tags", "tag")
TERM_KEYS = ("glossary", "aliases", "alias", "keywords", *TAG_KEYS)
LIST_KEYS = {"examples": "lore_examples", "likely_prompts": "lore_likely_prompts", "paths": "lore_paths"}  # by field
OWN_KEYS = ("lore_uri", *LIST_KEYS.values(), "lore_ending", "lore_exact")
KNOWN_KEYS = {*NAME_KEYS, *DISCLOSURE_KEYS, *TERM_KEYS, *OWN_KEYS, "priority"}


@dataclass
class Note:
    file: str
    content: str = ""
    disclosure: str = ""
    glossary: list[str] = field(default_factory=list)
    priority: int = policy.DEFAULT_PRIORITY
    priority_line: int | None = None
    uri: Uri | None = None  # only in an exported file
    examples: list[str] = field(default_factory=list)
    likely_prompts: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    is_filler: bool = False  # made only because its children need a parent
    unused_keys: dict[str, int] = field(default_factory=dict)  # with their lines
    head: str = ""  # the start of the content that is front matter, with the gap after it
    name: str = ""  # that the front matter gives it

    @property
    def body(self) -> str:
        return self.content.removeprefix(self.head)


def write_note(memory: Memory) -> str:
    """Of a followed memory, only what was written here: its text is in git, and a sync fills that in again."""
    if memory.is_followed:
        memory = copy(memory)
        memory.content, memory.disclosure, memory.paths = "", "", []
    properties: dict[str, str | int | list[str]] = {
        "lore_uri": str(memory.uri),
        "disclosure": memory.disclosure,
        "glossary": memory.glossary,
        "priority": memory.priority,
    }
    properties |= {key: items for name, key in LIST_KEYS.items() if (items := getattr(memory, name))}
    # Reading tidies the body, so the white space that it would lose is kept where no editor changes it.
    body = tidy(memory.content)
    if not memory.content.startswith(body):
        properties["lore_exact"] = memory.content
    elif ending := memory.content[len(body) :]:
        properties["lore_ending"] = ending
    return front_matter.render(properties, body)


def check_address(uri: Uri) -> None:
    check_domain(uri.domain)
    check_size(uri)
    for title in uri.path.split("/") if uri.path else ():
        check_title(title)


class NoteReader:
    def __init__(self, file: str, text: str, remarks: list[Remark]) -> None:
        self._file, self._remarks = file, remarks
        self._document: Document = front_matter.parse(text, KNOWN_KEYS)
        self._told: set[Remark] = set()
        self._unfit_lines: set[int] = set()

    def read(self, name: str) -> Note:
        document = self._document
        if document.is_malformed:
            self._fitted(_("The front matter is not valid YAML, so it stays in the content."), 1)
        uri = self._uri()
        priority, priority_line = self._priority()
        body, disclosure = self._content(), self._disclosure("" if uri else name)
        glossary, unused_keys = self._glossary("" if uri else name), self._unused_keys(uri)
        lists: dict[str, Any] = {field_name: self._list(field_name) for field_name in LIST_KEYS}
        head = self._head(unused_keys, is_all=not body and not uri)
        head += "\n\n" if head and body else ""
        content = without_credentials(head + body) if head else body
        return Note(
            self._file,
            content,
            disclosure,
            glossary,
            priority,
            priority_line,
            uri,
            **lists,
            unused_keys=unused_keys,
            head=head if content.startswith(head) else "",
            name=without_credentials(storable(document.first(*NAME_KEYS)[0])),
        )

    def _head(self, unused_keys: Container[str], *, is_all: bool) -> str:
        """The front matter that no field holds in full, or all of it if the memory would be empty. It is read last."""
        kept = (
            self._safe(entry.text, entry.line)
            for entry in self._document.entries
            if is_all
            or entry.key in unused_keys
            or entry.line in self._unfit_lines
            or not self._document.is_whole(entry)
        )
        return without_credentials(front_matter.fence(list(kept)))

    def _unused_keys(self, uri: Uri | None) -> dict[str, int]:
        """Those that mean nothing here, and those that lose to another, as `summary` does beside `description`."""
        document, read = self._document, set(KNOWN_KEYS)
        if not uri:
            read -= {"lore_exact"}
        for rivals in (DISCLOSURE_KEYS, NAME_KEYS):
            read -= {key for key in rivals if document.first(key)[0] not in ("", document.first(*rivals)[0])}
        return {key: found.line for key, found in document.properties.items() if key not in read}

    def _uri(self) -> Uri | None:
        text, line = self._document.first("lore_uri")
        if not text:
            return None
        uri = Uri.parse(storable(text))
        try:
            check_address(uri)
            check_title(uri.title)
        except Invalid as refusal:
            self._fitted(_("It is placed by its file name instead. %(cause)s") % {"cause": refusal}, line)
            return None
        return uri

    def _content(self) -> str:
        body, exact, ending = self._document.body, *(self._document.first(k)[0] for k in ("lore_exact", "lore_ending"))
        # If the body was edited after the export, the edit wins.
        return self._safe(exact if exact and tidy(exact) == body else body + ending, self._document.body_line)

    def _disclosure(self, name: str) -> str:
        text, line = self._document.first(*DISCLOSURE_KEYS, *NAME_KEYS)
        text = self._safe(text or name, line)
        if name:
            text = one_line(text)
        if len(text) > policy.MAX_DISCLOSURE_CHARS:
            self._fitted(_("The disclosure is cut to %(limit)s characters.") % {"limit": "1,000"}, line)
            return clip(text, policy.MAX_DISCLOSURE_CHARS - len("..."))
        return text

    def _glossary(self, name: str) -> list[str]:
        kept: set[str] = set()
        for term, line in self._terms(name):
            term = self._safe(term, line).strip()
            if len(term) > policy.MAX_TERM_CHARS or len(kept | {term}) > policy.MAX_GLOSSARY_TERMS:
                text = _("`%(term)s` is left out: a glossary takes %(count)s terms of up to %(limit)s characters.")
                limits = {"count": policy.MAX_GLOSSARY_TERMS, "limit": policy.MAX_TERM_CHARS}
                self._fitted(text % {"term": clip(term, 30), **limits}, line)
            elif term:
                kept.add(term)
        return policy.tidy_glossary(kept)

    def _terms(self, name: str) -> Iterator[tuple[str, int]]:
        if name:
            yield from ((term, 1) for term in terms_for_name(name))
        title, line = self._document.first(*NAME_KEYS)
        if title != name:
            yield title, line
        for key in TERM_KEYS:
            if found := self._document.properties.get(key):
                values = found.values if found.is_list else re.split("[,，、]| (?=#)", ",".join(found.values))
                yield from ((each.lstrip("# ") if key in TAG_KEYS else each, found.line) for each in values)

    def _list(self, name: str) -> list[str]:
        key, rule = LIST_KEYS[name], policy.LISTS[name]
        if not (found := self._document.properties.get(key)):
            return []
        given = rule.tidy(self._safe(one_line(value), found.line) for value in found.values)
        kept = [item for item in given if len(item) <= rule.max_chars][: rule.max_items]
        if kept != given:
            text = _(
                "Items left out of `%(key)s`: %(left)s. A memory can have %(count)s, each of up to %(limit)s "
                "characters."
            )
            limits = {"count": rule.max_items, "limit": rule.max_chars}
            self._fitted(text % {"key": key, "left": len(given) - len(kept), **limits}, found.line)
        return kept

    def _priority(self) -> tuple[int, int]:
        text, line = self._document.first("priority")
        if re.fullmatch("[0-9]{1,7}", text.strip()) and int(text) <= policy.MAX_PRIORITY:
            return int(text), line
        if text:
            message = _("The priority `%(value)s` is not a whole number from 0 to 1,000,000, so it becomes 2.")
            self._fitted(message % {"value": clip(without_credentials(storable(text)), 30)}, line)
        return policy.DEFAULT_PRIORITY, line

    def _safe(self, text: str, first_line: int) -> str:
        text = storable(text)
        found = sorted(credentials_in(text))
        line, done = first_line, 0
        for each in found:
            line, done = line + text.count("\n", done, each.start), each.start
            if each.unmistakable:
                message = _("A credential (%(kind)s) is masked. The file still holds it.")
            else:
                message = _("This may be a credential (%(kind)s), and is kept. If it is one, take it out.")
            remark = Remark(RemarkKind.CREDENTIAL, self._file, message % {"kind": each.kind}, line)
            if remark not in self._told:
                self._told.add(remark)
                self._remarks.append(remark)
        return without_credentials(text) if found else text

    def _fitted(self, text: str, line: int) -> None:
        self._unfit_lines.add(line)
        self._remarks.append(Remark(RemarkKind.FITTED, self._file, text, line))


def terms_for_name(name: str) -> list[str]:
    """A name that its title does not spell goes in the glossary, where a search finds it."""
    return [] if re.fullmatch("[A-Za-z0-9_]+", name) else policy.tidy_glossary([name[: policy.MAX_TERM_CHARS]])
