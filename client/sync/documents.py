"""One file of a repository as sections."""

import glob
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from common.docs import MAX_PATH_CHARS, MAX_PATHS, MAX_TRAIL_CHARS, Section
from common.sections import cut_into_pieces
from common.text import one_line
from common.trails import as_sections
from memories.transfer import front_matter

AGENT_FILES = ("agents.md", "claude.md", "gemini.md")
GLOB_KEYS = ("globs", "paths", "applyto")  # of Cursor, Claude Code and Copilot
KNOWN_KEYS = {
    *GLOB_KEYS,
    *("title", "name", "description", "summary", "status", "date", "tags", "id", "slug", "layout", "author"),
    *("alwaysapply", "trigger", "sidebar_position", "sidebar_label", "weight", "superseded_by", "superseded-by"),
}
# Cursor writes `globs: *.ts, src/**` bare, which YAML takes for an alias.
BARE_GLOBS = re.compile(r"^((?:globs|paths|applyTo):[ \t]+|[ \t]*-[ \t]+)([*{][^\n']*)$", re.MULTILINE)
GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
LINK_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+[*_\d. ]*\[[^\n]*\]\((?!\w+://)[^()]*\)[*_\s]*")
CONTENTS_SHARE = 0.8


def parse(text: str) -> front_matter.Document:
    if fenced := front_matter.FENCED.match(text):
        text = BARE_GLOBS.sub(r"\1'\2'", fenced[0]) + text[fenced.end() :] if _is_rule(fenced[0]) else text
    document = front_matter.parse(text, KNOWN_KEYS)
    if document.body or not document.entries:
        return document
    entries = "\n".join(entry.text for entry in document.entries)  # all that it says is in its front matter
    return replace(document, body=entries, body_line=document.entries[0].line)


def sections_of(file: str, document: front_matter.Document) -> Iterator[Section]:
    """But for tables of contents."""
    paths, description = _paths(file, document), document.first("description", "summary")[0]
    name = document.first("title", "name")[0]
    pieces = [piece for piece in cut_into_pieces(document.body) if not _is_contents(piece.text)]
    for section in as_sections(file, pieces, name, description):
        yield section._replace(line=document.body_line + section.line - 1, paths=paths)


def is_for_agents(file: str) -> bool:
    return posixpath.basename(file).lower() in AGENT_FILES


def _is_rule(head: str) -> bool:
    return any(f"\n{key}:" in head.lower() for key in GLOB_KEYS)


def _paths(file: str, document: front_matter.Document) -> tuple[str, ...]:
    """From the root of the repository, although a nested folder of rules writes them from its own parent."""
    values = [value for key in GLOB_KEYS if key in document.properties for value in document.properties[key].values]
    globs = [each.strip(" \"'").removeprefix("./") for value in values for each in GLOB.findall(one_line(value))]
    globs = list(filter(None, globs))
    folder = glob.escape(re.split(r"(?:^|/)\.\w", posixpath.dirname(file))[0])  # up to .cursor or .claude
    if folder and is_for_agents(file) and not globs:
        globs = [f"{folder}/**"]
    elif folder and "/." in file:
        globs = [f"{folder}/{each.lstrip('/') if '/' in each else f'**/{each}'}" for each in globs]
    return tuple(each for each in dict.fromkeys(globs) if len(each) <= MAX_PATH_CHARS)[:MAX_PATHS]


def _is_contents(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip(" -=") and not line.startswith(("#", "<!--"))]
    links = [line for line in lines if len(line) < MAX_TRAIL_CHARS and LINK_ITEM.fullmatch(line)]
    return len(links) > 1 and sum(map(len, links)) >= CONTENTS_SHARE * sum(map(len, lines))
