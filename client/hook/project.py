"""Which project a folder belongs to, and what its `.lore.json` chooses."""

import os

from client.hook.config import read_fields, text_field
from client.hook.errors import HookError
from client.hook.files import home_folder, is_there, upwards_from
from client.hook.repository import Repository, find_repositories
from common.records import Record

PROJECT_FILE = ".lore.json"
KEYS = {"project", "mode"}
PREFER, ONLY, OFF = MODES = ("prefer", "only", "off")
# What marks the root of a project that is not in git.
MARKERS = (
    *(".hg", ".jj", ".svn"),
    *("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", "Gemfile", "composer.json"),
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)


class Project(Record):
    dir_name: str = ""
    repo_name: str = ""
    uri: str = ""
    mode: str = PREFER
    superproject_names: tuple[str, ...] = ()  # of a submodule: the nearest first, and each remote before its folder
    branch: str = ""
    root: str = ""

    def for_server(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if key != "root"}


def find_project(folder: str | os.PathLike[str]) -> Project:
    upwards = upwards_from(os.path.realpath(folder))
    candidates = _possible_roots(upwards)
    if not (repositories := find_repositories(candidates)):
        root = _nearest(candidates, PROJECT_FILE) or _nearest(candidates, *MARKERS) or upwards[0]
        return Project(os.path.basename(root).removesuffix(".git"), "", *_choices(upwards), root=root)
    for repository in repositories:
        # A file that is not committed is missing from linked worktrees, where its "off" must hold too.
        inside = upwards.index(repository.root) + 1
        upwards = [*upwards[:inside], repository.main_root, *upwards[inside:], *upwards_from(repository.main_root)]
    own, *outer = repositories
    outer_names = tuple(name for each in outer for name in (each.remote_name, each.folder_name) if name)
    return Project(own.folder_name, own.remote_name, *_choices(upwards), outer_names, own.branch, own.root)


def repositories_around(folder: str | os.PathLike[str]) -> list[Repository]:
    return find_repositories(_possible_roots(upwards_from(os.path.realpath(folder))))


def _possible_roots(upwards: list[str]) -> list[str]:
    """A repository of dotfiles in the home folder does not make everything under it one project."""
    home = os.path.realpath(home_folder())
    return upwards[: upwards.index(home)] if home in upwards else upwards


def _choices(folders: list[str]) -> tuple[str, str]:
    """The URI and the mode, each from the nearest file that has its key."""
    chosen: dict[str, str] = {}
    for folder in dict.fromkeys(folders):
        if is_there(file := os.path.join(folder, PROJECT_FILE)):
            chosen = _read_project_file(file) | chosen
        if chosen.keys() == KEYS or chosen.get("mode") == OFF:
            break
    return chosen.get("project", ""), chosen.get("mode", PREFER)


def _read_project_file(file: str) -> dict[str, str]:
    """It is strict, since a mistyped "off" must not let prompts out."""
    fields = read_fields(file)
    if unknown := fields.keys() - KEYS:
        raise HookError(f'{file} has the unknown key {min(unknown)!r}. Use only "project" and "mode".')
    chosen = {key: text_field(file, fields, key).lower() for key in fields}
    if (mode := chosen.get("mode", PREFER)) not in MODES:
        raise HookError(f'"mode" in {file} is {mode!r}. Use one of {", ".join(MODES)}.')
    if fields.get("project"):
        chosen["project"] = chosen["project"].rstrip("/")
        if not chosen["project"].startswith("project://") or any(map(str.isspace, chosen["project"])):
            if mode != OFF:
                raise HookError(f'"project" in {file} must be a project URI, such as "project://shop".')
            del chosen["project"]
    return chosen


def _nearest(folders: list[str], *names: str) -> str | None:
    return next((folder for folder in folders if any(is_there(os.path.join(folder, name)) for name in names)), None)
