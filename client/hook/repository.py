"""What git's own files say about a folder. Running git would be slower, and it may not be installed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

# `configparser` refuses valid git files: it takes a line that is indented further for a continuation.
REMOTE_URL = re.compile(r'^\s*\[remote\s+"([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\n;#]+)', re.IGNORECASE | re.MULTILINE)


class Repository(NamedTuple):
    root: Path
    main_root: Path  # differs from `root` in a linked worktree
    remote_name: str


def find_repository(folders: list[Path]) -> Repository | None:
    """The repository at the first of these folders that has one."""
    if not (root := next((folder for folder in folders if (folder / ".git").exists()), None)):
        return None
    git, main_root = root / ".git", root
    if git.is_file():  # a linked worktree or a submodule
        git = root / _read(git).removeprefix("gitdir:").strip()
        if common := _read(git / "commondir"):
            git = (git / common).resolve()
            main_root = git.parent if git.name.startswith(".") else git  # else it is bare, as shop.git
    return Repository(root, main_root, _remote_name(_read(git / "config")))


def _remote_name(config: str) -> str:
    urls: dict[str, str] = dict(REMOTE_URL.findall(config))
    url = urls.get("origin") or next(iter(urls.values()), "")
    return re.split("[/:]", url.partition("?")[0].strip().removesuffix("/.git").rstrip("/"))[-1].removesuffix(".git")


def _read(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip() if file.is_file() else ""
