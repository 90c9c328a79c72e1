"""Where notes go when the user names no place: under the project of their repository, or else under notes://."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from memories.models import Node
from memories.projects import project_at_hand, spellings_of
from memories.transfer.layout import names_of
from memories.transfer.notes import Note
from memories.transfer.sources import Source
from memories.transfer.titles import Titles
from memories.uris import PROJECT_DOMAIN, Uri

DEFAULT_DOMAIN = "notes"


@dataclass(frozen=True)
class Checkout:
    """The repository that a source is in."""

    names: Sequence[str]  # of its project, in order of authority
    folders: Sequence[str]  # from its root down to the source
    superproject_names: Sequence[str] = ()


def under_notes(source: Source) -> Uri:
    root = Uri(DEFAULT_DOMAIN, "")
    return _inside(root, source.name) if source.name else root


def under_project(checkout: Checkout) -> Uri:
    """The folders are kept, so a file has one address whether it is imported alone or with its folder."""
    folders, name = checkout.folders, checkout.names[-1]
    titles = project_at_hand(checkout.names, whole_names=True)
    if not titles and (titles := project_at_hand(checkout.superproject_names, whole_names=True)):
        folders = [name, *folders]
    titles = titles or [title for each in checkout.names for title in spellings_of(each)]
    project = Uri(PROJECT_DOMAIN, titles[0]) if titles else _inside(Uri(PROJECT_DOMAIN, ""), name)
    return reduce(_inside, folders, project)


def moved(uri: Uri, under: Uri, to: Uri) -> Uri:
    return Uri(to.domain, f"{to.path}{uri.path.removeprefix(under.path)}".strip("/"))


def with_earlier_import(placed: dict[Uri, Note], under: Uri, earlier: Uri) -> dict[Uri, Note]:
    """Notes that an import put under `earlier` keep their addresses, and only the others go `under`."""
    former = {uri: moved(uri, under, earlier) for uri, note in placed.items() if not note.uri and not note.is_filler}
    stored = {node.uri: node.content for node in Node.objects.at(former.values())}
    there = {uri: old for uri, old in former.items() if old in stored}
    alike = [
        stored[old] in (placed[uri].content, placed[uri].body) for uri, old in there.items() if placed[uri].body.strip()
    ]
    if not any(alike) or sum(alike) < len(alike) / 2:  # another folder of the same name
        return placed
    needed: set[Uri] = set()
    for uri in (uri for uri, note in placed.items() if uri not in there and not note.is_filler):
        while not uri.is_root and uri not in needed:
            needed.add(uri)
            uri = uri.parent
    new = {
        uri: Note(note.file, is_filler=True) if uri in there else note for uri, note in placed.items() if uri in needed
    }
    return new | {old: placed[uri] for uri, old in there.items()}


def _inside(parent: Uri, folder: str) -> Uri:
    return parent.child(Titles().under(parent, names_of(f"{folder}.md")[-1]))
