"""Giving each note its address: folders become parents, and sections become children."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import clip, one_line
from memories.models import Node
from memories.policy import MAX_CONTENT_BYTES
from memories.splitting import DISCLOSURE_CHARS, cut_by_heading
from memories.transfer.notes import Note, terms_for_name, without_credentials
from memories.transfer.report import Remark, RemarkKind
from memories.transfer.sources import AGENT_FILES
from memories.transfer.titles import digest, title_for
from memories.uris import Uri, check_size

PART_CHARS = MAX_CONTENT_BYTES // 4  # a character takes up to four bytes

Names = tuple[str, ...]


def names_of(file: str) -> Names:
    """macOS spells accented names in decomposed form, which must not give another title."""
    path = PurePosixPath(unicodedata.normalize("NFC", file))
    return tuple(without_credentials(name) for name in (*path.parent.parts, path.stem))


class Layout:
    def __init__(self, remarks: list[Remark]) -> None:
        self._remarks = remarks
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
        for uri, note in list(self._placed.items()):
            if not note.uri and not note.is_filler and PurePosixPath(note.file).name.lower() in AGENT_FILES:
                self._split(uri, note, *cut_by_heading(note.content))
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
                uris[names] = uri = self._claim(parent, title, names[-1], by_names[names])
                if uri != parent.child(names[-1].lower()):
                    text = _("It becomes %(uri)s.") % {"uri": uri.quoted}
                    self._remarks.append(Remark(RemarkKind.RENAMED, by_names[names].file, text))

    def _claim(self, parent: Uri, title: str, name: str, note: Note) -> Uri:
        for attempt in count():
            uri = parent.child(f"{title}_{digest(f'{name}/{attempt}')}" if attempt else title)
            while not _fits(uri):  # too deep, so it goes as far down as it can
                uri = uri.parent.parent.child(uri.title)
            if uri not in self._placed:
                break
        self._placed[uri] = note
        return uri

    def _split(self, uri: Uri, note: Note, opening: str, sections: list[tuple[str, str]]) -> list[Uri]:
        note.content, children = opening, []
        for heading, text in sections:
            child = Note(note.file, text, clip(one_line(heading), DISCLOSURE_CHARS))
            children.append(self._claim(uri, title_for(heading), heading, child))
        return children

    def _fit(self, uri: Uri, note: Note) -> None:
        if len(note.content.encode()) <= MAX_CONTENT_BYTES:
            return
        opening, sections = cut_by_heading(note.content)
        if not sections or len(opening.encode()) > MAX_CONTENT_BYTES:
            first, *rest = _parts(opening)
            opening, sections = first, [*((f"part {number}", text) for number, text in enumerate(rest, 2)), *sections]
        text = _("The content is over 256 KB, so it goes on in %(count)s memories under %(uri)s.")
        self._remarks.append(Remark(RemarkKind.FITTED, note.file, text % {"count": len(sections), "uri": uri.quoted}))
        for child in self._split(uri, note, opening, sections):
            self._fit(child, self._placed[child])


def _by_claim(uri: Uri, rivals: dict[Names, Note]) -> list[Names]:
    """Of names that give the same title, the one that an earlier import gave it to keeps it."""
    if len(rivals) == 1:
        return list(rivals)
    holder = Node.objects.at([uri]).first()

    def rank(names: Names) -> tuple[bool, bool, bool]:
        return (
            not (holder and names[-1] in holder.glossary),
            not (holder and holder.content == rivals[names].content),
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
