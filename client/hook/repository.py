"""What git's own files say about a folder. Running git would be slower, and it may not be installed."""

import os

from client.hook.files import read_bytes
from common.records import Record


class Repository(Record):
    root: str
    main_root: str  # differs from `root` in a linked worktree
    remote_name: str
    branch: str  # blank if HEAD is detached

    @property
    def folder_name(self) -> str:
        return os.path.basename(self.main_root).removesuffix(".git")


def find_repositories(folders: list[str]) -> list[Repository]:
    """The repository at the first of these folders that has one, and then each that has the last as a submodule."""
    found: list[Repository] = []
    for root in (folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))):
        if found and found[-1].root not in _submodules(root):
            break
        found.append(_repository_at(root))
    return found


def _submodules(root: str) -> list[str]:
    paths = _settings(_read(root, ".gitmodules"), "submodule", "path")
    return [os.path.normpath(os.path.join(root, path)) for path in paths.values()]


def _repository_at(root: str) -> Repository:
    git, main_root = os.path.join(root, ".git"), root
    if link := _read(root, ".git"):  # a linked worktree or a submodule
        git = os.path.join(root, link.removeprefix("gitdir:").strip())
    branch = _read(git, "HEAD").partition("refs/heads/")[2].removesuffix(".invalid")  # as a reftable leaves it
    if common := _read(git, "commondir"):
        git = os.path.realpath(os.path.join(git, common))
        parent, name = os.path.split(git)
        main_root = parent if name.startswith(".") else git  # else it is bare, as shop.git
    return Repository(root, main_root, _remote_name(_read(git, "config")), branch)


def _remote_name(config: str) -> str:
    urls = _settings(config, "remote", "url")
    url = urls.get("origin") or next(iter(urls.values()), "")
    path = url.partition("?")[0].partition("#")[0].strip().removesuffix("/.git").rstrip("/")
    return path.replace(":", "/").rpartition("/")[2].removesuffix(".git")


def _settings(config: str, section: str, key: str) -> dict[str, str]:
    """The first value of the key in each `[section "name"]`, by name.

    `configparser` refuses valid git files: it takes a line that is indented further for a continuation.
    """
    found: dict[str, str] = {}
    name = None
    for line in map(str.strip, config.removeprefix("\ufeff").split("\n")):
        if line.startswith("["):
            kind, _, rest = line[1:].partition('"')
            name = rest.partition('"')[0] if kind.strip().lower() == section else None
        elif name is not None and (setting := line.partition("="))[0].strip().lower() == key:
            value = setting[2].strip()
            plain = value[1:].partition('"')[0] if value[:1] == '"' else value.replace(";", "#").partition("#")[0]
            found.setdefault(name, plain.strip())
    return found


def _read(folder: str, name: str) -> str:
    file = os.path.join(folder, name)
    return os.fsdecode(read_bytes(file)).strip() if os.path.isfile(file) else ""
