"""Which project a folder belongs to, and what its `.lore.json` chooses."""

import re
from pathlib import Path
from typing import NamedTuple

from client.hook.config import read_fields, text_field
from client.hook.errors import HookError
from client.hook.repository import Repository, find_repositories

PROJECT_FILE = ".lore.json"
KEYS = {"project", "mode"}
PREFER, ONLY, OFF = MODES = ("prefer", "only", "off")
# What marks the root of a project that is not in git.
MARKERS = (
    *(".hg", ".jj", ".svn"),
    *("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", "Gemfile", "composer.json"),
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)


class Project(NamedTuple):
    dir_name: str = ""
    repo_name: str = ""
    uri: str = ""
    mode: str = PREFER
    superproject_names: tuple[str, ...] = ()  # of a submodule: the nearest first, and each remote before its folder
    branch: str = ""
    root: Path = Path()

    def for_server(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if key != "root"}


def find_project(folder: Path) -> Project:
    folder = folder.resolve()
    upwards = [folder, *folder.parents]
    if not (repositories := repositories_around(folder)):
        candidates = _possible_roots(folder)
        root = _nearest(candidates, PROJECT_FILE) or _nearest(candidates, *MARKERS) or folder
        return Project(root.name.removesuffix(".git"), "", *_choices(upwards), root=root)
    for repository in repositories:
        # A file that is not committed is missing from linked worktrees, where its "off" must hold too.
        inside = upwards.index(repository.root) + 1
        upwards = [*upwards[:inside], repository.main_root, *upwards[inside:], *repository.main_root.parents]
    own, *outer = repositories
    outer_names = tuple(name for each in outer for name in (each.remote_name, each.folder_name) if name)
    return Project(own.folder_name, own.remote_name, *_choices(upwards), outer_names, own.branch, own.root)


def repositories_around(folder: Path) -> list[Repository]:
    return find_repositories(_possible_roots(folder))


def _possible_roots(folder: Path) -> list[Path]:
    """A repository of dotfiles in the home folder does not make everything under it one project."""
    upwards, home = [folder, *folder.parents], Path.home().resolve()
    return upwards[: upwards.index(home)] if home in upwards else upwards


def _choices(folders: list[Path]) -> tuple[str, str]:
    """The URI and the mode, each from the nearest file that has its key."""
    chosen: dict[str, str] = {}
    for folder in dict.fromkeys(folders):
        if _holds(folder, PROJECT_FILE):
            chosen = _read_project_file(folder / PROJECT_FILE) | chosen
        if chosen.keys() == KEYS or chosen.get("mode") == OFF:
            break
    return chosen.get("project", ""), chosen.get("mode", PREFER)


def _read_project_file(file: Path) -> dict[str, str]:
    """It is strict, since a mistyped "off" must not let prompts out."""
    fields = read_fields(file)
    if unknown := fields.keys() - KEYS:
        raise HookError(f'{file} has the unknown key {min(unknown)!r}. Use only "project" and "mode".')
    chosen = {key: text_field(file, fields, key).lower() for key in fields}
    if (mode := chosen.get("mode", PREFER)) not in MODES:
        raise HookError(f'"mode" in {file} is {mode!r}. Use one of {", ".join(MODES)}.')
    if fields.get("project"):
        chosen["project"] = chosen["project"].rstrip("/")
        if not re.fullmatch(r"project://\S+", chosen["project"]):
            if mode != OFF:
                raise HookError(f'"project" in {file} must be a project URI, such as "project://shop".')
            del chosen["project"]
    return chosen


def _nearest(folders: list[Path], *names: str) -> Path | None:
    return next((folder for folder in folders if any(_holds(folder, name) for name in names)), None)


def _holds(folder: Path, name: str) -> bool:
    """A broken link is a file that cannot be read, not a missing one."""
    return (folder / name).exists() or (folder / name).is_symlink()
