"""The memories that are about a call's files or command. The evidence is exact, so they pass by rule."""

import math
import re
from collections.abc import Iterable, Iterator

from common.globs import glob_matches
from common.tool_calls import EDIT, ToolCall, commands_run
from memories.index.mentions import COMMAND_KEY, GLOB_KEY, NAME_KEY, named_paths
from memories.index.retrieval import Scope, postings_of
from memories.models import Node
from recall.tools.leads import Lead, Reason, keys_under, nodes_with

# In log-odds. More exact evidence adds a little, which orders the lines.
PATHS_MATCH, WARNED, NAMED, IN_PASSING, STEP = 2.0, 1.5, 0.8, -0.5, 0.2
MOST_NAMING_A_FOLDER = 2
PLAIN_PART = re.compile(r"[^/*?{}]+")


def by_paths(call: ToolCall, scope: Scope) -> Iterator[Lead]:
    globs = keys_under(GLOB_KEY, scope) if call.paths else []
    matching = {glob for glob in globs if any(glob_matches(glob, path) for path in call.paths)}
    for node, glob in _holders(GLOB_KEY, matching, scope):
        yield Lead(node, Reason.PATHS, PATHS_MATCH + STEP * len(PLAIN_PART.findall(glob)), [glob])


def by_command(call: ToolCall, scope: Scope) -> Iterator[Lead]:
    run = commands_run(call.command, keys_under(COMMAND_KEY, scope)) if call.command else []
    for node, pattern in _holders(COMMAND_KEY, run, scope):
        yield Lead(node, Reason.COMMAND, WARNED + STEP * pattern.count(" "), [pattern])


def by_name(call: ToolCall, scope: Scope) -> Iterator[Lead]:
    """Docs name hundreds of files and an agent reads dozens, so a section waits for an edit."""
    paths = [path.lower() for path in call.paths]
    holders = _holders(NAME_KEY, {name for path in paths for name in path.split("/")}, scope)
    named = {node: named_paths(node) for node in dict(holders)}
    for path in paths:
        fitting = {node: found for node, names in named.items() if (found := _naming(path, names, named.values()))}
        # A file that all the docs name once stands in some listing.
        is_telling = not scope.docs or (call.kind == EDIT and sum(map(len, fitting.values())) > 1)
        for node, names in fitting.items():
            name = max(names, key=lambda name: (path.endswith(name), len(name)))
            counts = is_telling and (path.endswith(name) or len(fitting) <= MOST_NAMING_A_FOLDER)
            exactness = math.log(len(names)) + (name == path)
            yield Lead(node, Reason.NAME, (NAMED if counts else IN_PASSING) + STEP * min(exactness, 3), [name])


def _naming(path: str, names: list[str], everyones: Iterable[list[str]]) -> list[str]:
    """Those that stand for this file or a folder above it. `values.yaml` does not, if it could mean another one."""

    def could_mean_another(name: str) -> bool:
        longer = (other for each in everyones for other in each if other.endswith(f"/{name}"))
        return name != path and any(not f"/{path}".endswith(f"/{other}") for other in longer)

    fitting = {name for name in set(names) if f"/{name}/" in f"/{path}/" and not could_mean_another(name)}
    return [name for name in names if name in fitting]


def _holders(sign: str, keys: Iterable[str], scope: Scope) -> list[tuple[Node, str]]:
    postings = postings_of([sign + key for key in keys], scope)
    nodes = {node.pk: node for node in nodes_with({pk for found in postings.values() for pk, _ in found})}
    return [(nodes[pk], key[1:]) for key, found in postings.items() for pk, _ in found if pk in nodes]
