"""Bringing a project's followed memories in line with some of its files.

Under the project is a root, then a node for each folder and file, and under a file its sections.
"""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db.models import Q

from common.docs import Section
from memories import policy
from memories.following.matching import Matching
from memories.following.tree import Tree
from memories.models import ROOT_FOLDER, Node
from memories.transfer.titles import title_for

ROOT_TITLE = "repo"
UNTITLED = "start"


class File(NamedTuple):
    digest: str
    sections: Sequence[Section]


class Arrangement:
    def __init__(self, project: Node, root: Node | None, files: Collection[str] | None) -> None:
        """It reads the sections of these files, or of all, and of the rest only what may hold an address."""
        nodes = Node.objects.subtree(project.uri).exclude(pk=project.pk)
        if files is not None:
            nodes = nodes.filter(Q(source_line=0) | Q(source_file__any=list(files)))
        self.tree = Tree(project, nodes)
        followed = [node for node in nodes if node.is_followed and root and root.uri.contains(node.uri)]
        self.emptied = 0  # sections that are gone, but stay as empty memories
        self._sections = [node for node in followed if node.source_line]
        self._holders = {node.source_file: node for node in followed if not node.source_line}
        self.root = self._holders.get(ROOT_FOLDER) or self._add_holder(None, project, ROOT_TITLE, ROOT_FOLDER)

    def write(self, files: Mapping[str, File]) -> None:
        """Any other file that was read is on its way out, and may hand its sections to these."""
        for path in {node.source_file for node in self._sections} & self._holders.keys():
            self._holders[path].source_digest = ""
        sections = [section for file in files.values() for section in file.sections]
        matching = Matching(self._sections, sections)
        renamed = {
            new: self._holders.pop(old)
            for new, old in matching.renamed.items()
            if old in self._holders and new not in self._holders
        }
        for holder in renamed.values():
            self.tree.take_out(holder)
        for path, file in files.items():
            self._holder(path, renamed.get(path)).source_digest = file.digest

        gone = {*files, *matching.renamed.values()}
        self._sections = [node for node in matching.left if node.source_file not in gone]
        for node in (node for node in matching.left if node.source_file in gone):
            self._retire(node)
        titles = [title_for(section.title) if section.title else UNTITLED for section in sections]
        for place, node in matching.nodes.items():
            if not self.tree.is_at(node, self._holders[sections[place].file], titles[place]):
                self.tree.take_out(node)
        for place, section in enumerate(sections):
            self._write_section(matching.nodes.get(place), section, titles[place])

    def remove(self, files: Collection[str] | None) -> None:
        """With the folders that are left empty. None removes everything, the root too."""
        for node in self._sections:
            if files is None or node.source_file in files:
                self._retire(node)
        staying = set() if files is None else {path for path in self._holders if path[-1] != "/"}.difference(files)
        needed = {folder for path in staying for folder in _folders_of(path)} | staying
        if files is not None:
            needed.add(ROOT_FOLDER)
        for path in sorted(self._holders.keys() - needed, key=lambda path: (path == ROOT_FOLDER, -len(path))):
            self._retire(self._holders.pop(path))

    def _holder(self, path: str, node: Node | None = None) -> Node:
        if path not in self._holders:
            name = posixpath.basename(path[:-1]) if path[-1] == "/" else posixpath.splitext(posixpath.basename(path))[0]
            self._add_holder(node, self._holder(_folders_of(path)[-1]), title_for(name), path)
        return self._holders[path]

    def _add_holder(self, node: Node | None, parent: Node, title: str, path: str) -> Node:
        node = self._holders[path] = self.tree.place(
            node, parent, title, lambda other: not (other.is_followed or other.content or other.disclosure)
        )
        node.source_file = path
        return node

    def _write_section(self, node: Node | None, section: Section, title: str) -> None:
        def is_same(other: Node) -> bool:
            """Left by an earlier sync, or brought back by an undo or an import, with nothing of its own to lose."""
            return (
                not other.is_followed
                and other.content in ("", section.content)
                and other.disclosure in ("", section.disclosure)
                and other.paths in ([], list(section.paths))
            )

        node = self.tree.place(node, self._holders[section.file], title, is_same)
        node.content, node.disclosure, node.paths = section.content, section.disclosure, list(section.paths)
        node.source_file, node.source_line = section.file, section.line
        node.priority = max(node.priority, policy.DEFAULT_PRIORITY)
        policy.check_fields(node)

    def _retire(self, node: Node) -> None:
        """What someone wrote on it or under it stays, on an ordinary memory that is empty, and so never recalled.

        Likely prompts alone do not keep it: they are guesses about the text that is gone, and stay in the history.
        """
        if self.tree.has_children(node) or node.glossary or node.examples:
            self.emptied += bool(node.source_line)
            node.content, node.paths, node.source_file, node.source_line, node.source_digest = "", [], "", 0, ""
        else:
            self.tree.remove(node)


def _folders_of(path: str) -> list[str]:
    """Those above a file or a folder, from the root down."""
    parts = path.rstrip("/").split("/")
    return [ROOT_FOLDER, *("/".join(parts[:depth]) + "/" for depth in range(1, len(parts)))]
