"""Giving each note its address: folders become parents, and sections become children."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from pathlib import PurePosixPath

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from common.docs import Section
from common.errors import Invalid
from common.sections import LARGEST_SECTION, Cut, cut_as_before, cut_by_heading, cut_into_pieces
from common.text import clip, one_line
from common.trails import TRAIL_JOINT, as_sections, is_under_one_heading
from credentials.spotting import without_credentials
from memories.models import Node
from memories.policy import MAX_CONTENT_BYTES
from memories.splitting import DISCLOSURE_CHARS
from memories.transfer.notes import Note, terms_for_name
from memories.transfer.report import Remark, RemarkKind
from memories.transfer.sources import AGENT_FILES, is_agent_file
from memories.transfer.titles import Titles, digest, title_for
from memories.uris import Uri, check_size

PART_CHARS = MAX_CONTENT_BYTES // 4  # a character takes up to four bytes

Names = tuple[str, ...]


def names_of(file: str) -> Names:
    """macOS spells accented names in decomposed form, which must not give another title."""
    path = PurePosixPath(unicodedata.normalize("NFC", file))
    return tuple(without_credentials(name) for name in (*path.parent.parts, path.stem))


class Layout:
    def __init__(
        self, remarks: list[Remark], links: Mapping[str, str], formerly: Callable[[Uri], Uri] = lambda uri: uri
    ) -> None:
        """`formerly` gives another address that an earlier import may have used."""
        self._remarks, self._links, self._formerly = remarks, links, formerly
        self._titles = Titles(formerly)
        self._placed: dict[Uri, Note] = {}

    def arrange(self, notes: list[Note], under: Uri) -> dict[Uri, Note]:
        """Parents come before their children."""
        for note in notes:
            if note.uri in self._placed:
                text = _("%(uri)s is already taken by `%(file)s`. Give one of them another `lore_uri`.")
                values = {"uri": note.uri.quoted, "file": self._placed[note.uri].file}
                self._remarks.append(Remark(RemarkKind.SKIPPED, note.file, text % values))
            elif note.uri:
                self._placed[note.uri] = note
        self._place_by_name([note for note in notes if not note.uri], under)
        self._drop_twins()
        stored = Node.objects.at([address for uri in self._placed for address in (uri, self._formerly(uri))])
        parents = {node.uri for node in stored.filter(Exists(Node.objects.filter(parent=OuterRef("pk")))).addresses()}
        for uri, note in list(self._placed.items()):
            # A file that has shrunk may have been cut before.
            may_be_cut = _is_long(note) or is_agent_file(note.file) or parents & {uri, self._formerly(uri)}
            if may_be_cut and not note.uri and not note.is_filler:
                self._cut(uri, note)
        for uri, note in list(self._placed.items()):
            self._fit(uri, note)
        for uri, note in list(self._placed.items()):
            while not (uri := uri.parent).is_root and uri not in self._placed:
                self._placed[uri] = Note(note.file, is_filler=True)
        return dict(sorted(self._placed.items(), key=lambda item: (item[0].domain, item[0].path)))

    def _place_by_name(self, notes: list[Note], under: Uri) -> None:
        # `deploy.md` and `deploy/` are one memory: the file is the folder's own text.
        by_names: dict[Names, Note] = {}
        for note in notes:
            names = names_of(note.file)
            while names in by_names:  # as with `a.md` beside `a.markdown`
                names = (*names[:-1], names[-1] + PurePosixPath(note.file).suffix)
            by_names[names] = note
        for names in list(by_names):
            while (names := names[:-1]) and names not in by_names:
                by_names[names] = Note("/".join(names), glossary=terms_for_name(names[-1]), is_filler=True)

        rivals: dict[Names, list[Names]] = defaultdict(list)
        for names in sorted(by_names, key=lambda names: (len(names), names)):
            rivals[(*names[:-1], title_for(names[-1]))].append(names)
        uris: dict[Names, Uri] = {(): under}
        for (*folder, title), group in rivals.items():
            parent = uris[tuple(folder)]
            for names in _by_claim(parent.child(title), {names: by_names[names] for names in group}):
                uris[names] = uri = self._claim(parent, names[-1], by_names[names])
                if uri != parent.child(names[-1].lower()):
                    text = _("It becomes %(uri)s.") % {"uri": uri.quoted}
                    self._remarks.append(Remark(RemarkKind.RENAMED, by_names[names].file, text))

    def _earlier(self, uri: Uri) -> Node | None:
        return Node.objects.at([uri]).first() or Node.objects.at([self._formerly(uri)]).first()

    def _drop_twins(self) -> None:
        """A link is its target's twin. So is an agent file with its neighbour's text, as a browser sends a link."""
        firsts: dict[tuple[Uri, str], str] = {}
        twins: dict[str, list[Uri]] = defaultdict(list)
        for uri, note in sorted(self._placed.items(), key=lambda item: item[1].file in self._links):
            if not note.uri and not note.is_filler:
                file = self._links.get(note.file, note.file)
                twins[firsts.setdefault((uri.parent, note.content), file) if is_agent_file(note.file) else file].append(
                    uri
                )
        for group in (group for group in twins.values() if len(group) > 1):
            kept = next(filter(self._earlier, group), group[0])
            for uri in group:
                if uri != kept:
                    self._drop(uri, self._placed[kept].file)

    def _drop(self, uri: Uri, twin: str) -> None:
        text = _("It has the same text as `%s`.") % twin
        self._remarks.append(Remark(RemarkKind.SKIPPED, self._placed.pop(uri).file, text))

    def _cut(self, uri: Uri, note: Note) -> None:
        """A long file is cut as a sync cuts it. One that was imported before keeps the shape that it got then."""
        earlier = self._earlier(uri)
        if not earlier and is_agent_file(note.file) and (twin := self._stored_twin(uri, note)):
            self._drop(uri, str(twin.uri))
            return
        children = list(earlier.children.all()) if earlier else []
        titles = {child.content: child.uri.title for child in children}
        if _was_cut_into_sections(note, earlier, children) if earlier else _is_long(note):
            self._split_into_sections(uri, note, titles)
        elif is_agent_file(note.file):
            before = earlier.content.removeprefix(note.head) if earlier else None
            opening, parts = (
                cut_by_heading(note.body) if before is None else cut_as_before(note.body, before, [*titles])
            )
            self._split(uri, note, (note.head + opening, parts), titles)

    def _split_into_sections(self, uri: Uri, note: Note, titles: dict[str, str]) -> None:
        opening, sections = _sections_of(note)
        note.content = note.head + opening
        seen: Counter[str] = Counter()
        names = []
        for name in (section.title or uri.title for section in sections):  # the parts of a section keep their order
            seen[name] += 1
            names.append(f"{name} {seen[name]}" if seen[name] > 1 else name)
        for name, section in sorted(zip(names, sections, strict=True), key=lambda pair: pair[1].content not in titles):
            # An empty parent is never recalled, so its first section takes all of its terms.
            terms = note.glossary if section is sections[0] and not opening else []
            child = Note(note.file, section.content, section.disclosure, terms, paths=note.paths)
            self._claim(uri, name, child, titles.pop(section.content, ""))

    def _stored_twin(self, uri: Uri, note: Note) -> Node | None:
        """As when CLAUDE.md was imported yesterday, and the AGENTS.md that it links to is today."""
        (opening, parts), (start, sections) = cut_by_heading(note.body), _sections_of(note)
        cuts = [(opening, {text for _heading, text in parts}), (start, {section.content for section in sections})]
        neighbours = (self._earlier(uri.parent.child(title_for(names_of(name)[-1]))) for name in AGENT_FILES)
        for node in filter(None, neighbours):
            held = {child.content for child in node.children.all()}
            if any(node.content in (first, note.head + first) and texts <= held for first, texts in cuts):
                return node
        return None

    def _claim(self, parent: Uri, name: str, note: Note, title: str = "") -> Uri:
        title = title or self._titles.under(parent, name)
        for attempt in count():
            uri = parent.child(f"{title}_{digest(f'{name}/{attempt}')}" if attempt else title)
            while not _fits(uri):  # too deep, so it goes as far down as it can
                uri = uri.parent.parent.child(uri.title)
            if uri not in self._placed:
                break
        self._placed[uri] = note
        return uri

    def _split(self, uri: Uri, note: Note, cut: Cut, titles: dict[str, str]) -> list[Uri]:
        """A section whose text is in `titles` keeps that title, whatever namesake has come before it."""
        (note.content, sections), children = cut, []
        for heading, text in sorted(sections, key=lambda section: section[1] not in titles):
            child = Note(note.file, text, clip(one_line(heading), DISCLOSURE_CHARS))
            children.append(self._claim(uri, heading, child, titles.pop(text, "")))
        return children

    def _fit(self, uri: Uri, note: Note) -> None:
        if len(note.content.encode()) <= MAX_CONTENT_BYTES:
            return
        opening, sections = cut_by_heading(note.body)
        opening = note.head + opening
        if not sections or len(opening.encode()) > MAX_CONTENT_BYTES:
            first, *rest = _parts(opening)
            opening, sections = first, [*((f"part {number}", text) for number, text in enumerate(rest, 2)), *sections]
        text = _("The content is over 256 KB, so it continues under %(uri)s. Memories there: %(count)s.")
        self._remarks.append(Remark(RemarkKind.FITTED, note.file, text % {"count": len(sections), "uri": uri.quoted}))
        for child in self._split(uri, note, (opening, sections), {}):
            self._fit(child, self._placed[child])


def _is_long(note: Note) -> bool:
    return len(note.body.encode()) > LARGEST_SECTION


def _sections_of(note: Note) -> tuple[str, list[Section]]:
    """The text that opens the file, which stays in its own memory, and the sections after that."""
    pieces, name = list(cut_into_pieces(note.body)), names_of(note.file)[-1]
    description = "" if note.disclosure in (name, one_line(note.name)) else note.disclosure
    sections = list(as_sections(f"{name}.md", pieces, note.name, description))
    if len(pieces) < 2:
        return note.body, []
    if len(pieces[0].trail) <= is_under_one_heading(pieces):
        return sections[0].content, sections[1:]
    return "", sections


def _was_cut_into_sections(note: Note, earlier: Node, children: list[Node]) -> bool:
    """Earlier versions kept a file whole, or cut it at one level of headings, which they took as disclosures."""
    if not children or earlier.content in (note.content, note.body):
        return False
    sections = _sections_of(note)[1]
    trails, texts = {each.disclosure for each in sections}, {each.content for each in sections}
    return any(
        child.disclosure in trails or (TRAIL_JOINT in child.disclosure and child.content in texts) for child in children
    )


def _by_claim(uri: Uri, rivals: dict[Names, Note]) -> list[Names]:
    """Of names that give the same title, the one that an earlier import gave it to keeps it."""
    if len(rivals) == 1:
        return list(rivals)
    holder = Node.objects.at([uri]).first()

    def rank(names: Names) -> tuple[bool, bool, bool]:
        return (
            not (holder and names[-1] in holder.glossary),
            not (holder and holder.content in (rivals[names].content, rivals[names].body)),
            names[-1] != uri.title,
        )

    return sorted(rivals, key=rank)


def _fits(uri: Uri) -> bool:
    try:
        check_size(uri)
    except Invalid:
        return False
    return True


def _parts(text: str) -> Iterator[str]:
    """Cut after a paragraph, or else a line or a word."""
    while len(text) > PART_CHARS:
        cuts = (text.rfind(gap, PART_CHARS // 2, PART_CHARS) + 1 for gap in ("\n\n", "\n", " "))
        cut = next(filter(None, cuts), PART_CHARS)
        yield text[:cut]
        text = text[cut:]
    yield text
