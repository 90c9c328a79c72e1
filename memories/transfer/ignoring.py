"""Which files git would ignore. It needs no Django."""

import os
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePath

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

GITIGNORE = ".gitignore"
MAX_RULES_BYTES = 1024 * 1024
ALWAYS = b"node_modules/"


class Ignores:
    """Paths are absolute. A caller asks about a folder before what is in it, and stops at one that is ignored."""

    def __init__(self, top: PurePath) -> None:
        self._rules: dict[PurePath, list[GitIgnoreSpec]] = defaultdict(list)
        self._tracked: set[PurePath] = set()
        self.add(top, ALWAYS)

    def add(self, folder: PurePath, rules: bytes) -> None:
        """They win over those that were added before, and over those of the folders above."""
        patterns = []
        for line in rules.decode("utf-8-sig", "surrogateescape").splitlines():
            with suppress(ValueError):  # git passes over a line that is no pattern
                patterns.append(GitIgnoreSpecPattern(line))
        if patterns:
            self._rules[folder].insert(0, GitIgnoreSpec(patterns))

    def add_file(self, folder: Path, file: Path) -> None:
        with suppress(OSError):
            if file.is_file():
                with file.open("rb") as opened:
                    self.add(folder, opened.read(MAX_RULES_BYTES))

    def keep_all(self, folder: PurePath) -> None:
        self.add(folder, b"!*")

    def keep_tracked(self, folder: Path) -> None:
        """No rule applies to a file that was committed."""
        for name in filter(None, _git(folder, "ls-files", "-z").split("\0")):
            self._tracked.update((folder / name, *(folder / name).parents))

    def has(self, path: PurePath, *, is_folder: bool = False) -> bool:
        return path not in self._tracked and bool(self.verdict(path, is_folder=is_folder))

    def verdict(self, path: PurePath, *, is_folder: bool = False) -> bool | None:
        """False if a rule with `!` keeps it, and None if no rule speaks of it."""
        for folder in path.parents:
            for rules in self._rules.get(folder, ()):
                verdict = rules.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
                if verdict is not None:
                    return verdict
        return None


def ignores_above(folder: Path) -> Ignores:
    """The rules that reach a folder from its repository. None do if they ignore it whole, since the user named it."""
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    if root is None or root == Path.home().resolve() != folder:  # a repository of dotfiles often ignores `*`
        return Ignores(folder)
    ignores = Ignores(root)
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    ignores.add_file(root, root / (_git(root, "config", "--path", "core.excludesFile") or usual))
    ignores.add_file(root, root / (_git(root, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude"))
    for above in folder.parents:
        if above.is_relative_to(root):
            ignores.add_file(above, above / GITIGNORE)
    if folder != root and ignores.has(folder, is_folder=True):
        ignores = Ignores(folder)
    ignores.keep_tracked(folder)
    return ignores


def _git(folder: Path, *arguments: str) -> str:
    """Nothing, if git is not installed or refuses. A repository's own config could name a monitor to run."""
    with suppress(OSError):
        command = ["git", "-c", "core.fsmonitor=", *arguments]
        return os.fsdecode(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout).rstrip("\n")
    return ""
