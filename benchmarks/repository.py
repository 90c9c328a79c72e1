"""A git repository whose docs keep changing."""

import random
import subprocess
from pathlib import Path

from benchmarks.library import Filler

FILES, SECTIONS = 40, 5
COMMITTER = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false")


class ChangingRepository:
    def __init__(self, root: Path, filler: Filler, original: Path | None) -> None:
        self.root, self._filler, self._rng = root, filler, random.Random(0)
        root.mkdir()
        if original:
            self._git("clone", "--quiet", str(original), ".")
            self._git("remote", "remove", "origin")  # so that HEAD is followed
        else:
            self._git("init", "--quiet")
            for _ in range(FILES):
                self._add_file()
            self._commit()

    def change(self) -> None:
        """One file is edited, one renamed and one replaced, so that the docs stay about the same size."""
        files = sorted(self.root.rglob("*.md"))
        edited, *others = self._rng.sample(files, min(len(files), 3))
        edited.write_text(edited.read_text(errors="replace").rpartition("\n## ")[0] + self._section())
        for renamed in others[:1]:
            renamed.rename(renamed.with_name(self._name()))
        for replaced in others[1:]:
            replaced.unlink()
            self._add_file()
        self._commit()

    def _add_file(self) -> None:
        (self.root / "docs").mkdir(exist_ok=True)
        (self.root / "docs" / self._name()).write_text("".join(self._section() for _ in range(SECTIONS)))

    def _name(self) -> str:
        return f"page_{self._rng.getrandbits(32):x}.md"

    def _section(self) -> str:
        draft = self._filler.draft(self._rng.getrandbits(32))
        return f"\n## {' '.join(draft.glossary)}\n\n{draft.content} See `src/part_{self._rng.randrange(FILES)}.py`.\n"

    def _commit(self) -> None:
        self._git("add", "--all")
        self._git(*COMMITTER, "commit", "--quiet", "--message", "Change the docs")

    def _git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.root, check=True)
