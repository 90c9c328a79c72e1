"""Which project a folder belongs to, and what its `.lore.json` chooses."""

import re
from pathlib import Path
from typing import NamedTuple

from client.hook.config import read_fields, text_field
from client.hook.errors import HookError
from client.hook.repository import find_repository

PROJECT_FILE = ".lore.json"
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


def find_project(folder: Path) -> Project:
    folder = folder.resolve()
    upwards = [folder, *folder.parents]
    # A repository of dotfiles in the home folder does not make everything under it one project.
    home = Path.home().resolve()
    candidates = upwards[: upwards.index(home)] if home in upwards else upwards
    if repository := find_repository(candidates):
        root, repo_name = repository.main_root, repository.remote_name
        # A file that is not committed is missing from linked worktrees, where its "off" must hold too.
        inside = upwards.index(repository.root) + 1
        upwards = [*upwards[:inside], root, *upwards[inside:], *root.parents]
    else:
        root, repo_name = _nearest(candidates, PROJECT_FILE) or _nearest(candidates, *MARKERS) or folder, ""
    holder = _nearest(upwards, PROJECT_FILE)
    uri, mode = read_project_file(holder / PROJECT_FILE) if holder else ("", PREFER)
    return Project(root.name.removesuffix(".git"), repo_name, uri, mode)


def read_project_file(file: Path) -> tuple[str, str]:
    """The URI and the mode. It is strict, since a mistyped "off" must not let prompts out."""
    fields = read_fields(file)
    if unknown := fields.keys() - {"project", "mode"}:
        raise HookError(f'{file} has the unknown key {min(unknown)!r}. Use only "project" and "mode".')
    mode = text_field(file, fields, "mode").lower() if "mode" in fields else PREFER
    if mode not in MODES:
        raise HookError(f'"mode" in {file} is {mode!r}. Use one of {", ".join(MODES)}.')
    uri = text_field(file, fields, "project").lower().rstrip("/")
    if fields.get("project") and mode != OFF and not re.fullmatch(r"project://\S+", uri):
        raise HookError(f'"project" in {file} must be a project URI, such as "project://shop".')
    return uri, mode


def _nearest(folders: list[Path], *names: str) -> Path | None:
    def holds(file: Path) -> bool:
        return file.exists() or file.is_symlink()  # a broken link is a file that cannot be read, not a missing one

    return next((folder for folder in folders if any(holds(folder / name) for name in names)), None)
