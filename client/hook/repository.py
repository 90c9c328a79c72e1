"""What git's own files say about a folder. Running git would be slower, and it may not be installed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

# `configparser` refuses valid git files: it takes a line that is indented further for a continuation.
REMOTE_URL = re.compile(r'^\s*\[remote\s+"([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\n;#]+)', re.IGNORECASE | re.MULTILINE)
SUBMODULE_PATH = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\n]+)', re.IGNORECASE | re.MULTILINE)


class Repository(NamedTuple):
    root: Path
    main_root: Path  # differs from `root` in a linked worktree
    remote_name: str
    branch: str  # blank if HEAD is detached

    @property
    def folder_name(self) -> str:
        return self.main_root.name.removesuffix(".git")


def find_repositories(folders: list[Path]) -> list[Repository]:
    """The repository at the first of these folders that has one, and then each that has the last as a submodule."""
    found: list[Repository] = []
    for root in (folder for folder in folders if (folder / ".git").exists()):
        if found and found[-1].root not in _submodules(root):
            break
        found.append(_repository_at(root))
    return found


def _submodules(root: Path) -> list[Path]:
    return [root / path.strip() for path in SUBMODULE_PATH.findall(_read(root / ".gitmodules"))]


def _repository_at(root: Path) -> Repository:
    git, main_root = root / ".git", root
    if git.is_file():  # a linked worktree or a submodule
        git = root / _read(git).removeprefix("gitdir:").strip()
    branch = _read(git / "HEAD").partition("refs/heads/")[2].removesuffix(".invalid")  # as a reftable leaves it
    if common := _read(git / "commondir"):
        git = (git / common).resolve()
        main_root = git.parent if git.name.startswith(".") else git  # else it is bare, as shop.git
    return Repository(root, main_root, _remote_name(_read(git / "config")), branch)


def _remote_name(config: str) -> str:
    urls: dict[str, str] = dict(REMOTE_URL.findall(config))
    url = urls.get("origin") or next(iter(urls.values()), "")
    return re.split("[/:]", url.partition("?")[0].strip().removesuffix("/.git").rstrip("/"))[-1].removesuffix(".git")


def _read(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip() if file.is_file() else ""
