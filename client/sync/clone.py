"""What git knows of a clone. Only commits are read, and no branch is fetched or changed."""

import os
import re
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from common.errors import Invalid

USUAL_DEFAULTS = ("main", "master", "trunk")
NO_REMOTE = "local:"
# A URL, or the form of scp. A user, a password, a port and a query say how it is reached, and not which it is.
REMOTE_URL = re.compile(r"\w[\w+.-]*://(?:.*@)?(\[[^]]*\]|[^/:]*)(?::\d*)?([^?#]*).*|(?:[^/]*@)?([^/:]+):(.*)")


class Tip(NamedTuple):
    ref: str
    commit: str
    committed_at: int  # seconds since the epoch

    @property
    def name(self) -> str:
        return self.ref.removeprefix("refs/remotes/").removeprefix("refs/heads/")


def remote_identity(url: str) -> str:
    """One name for a repository over HTTPS and SSH, with no credentials in it: github.com/acme/shop."""
    if found := REMOTE_URL.fullmatch(url.strip()):
        host, path = found[1] or found[3] or "", unquote(found[2] or found[4] or "")
        url = f"{host}/{path.lstrip('/')}".lower() if host else path
    return url.rstrip("/").removesuffix(".git").rstrip("/")


class Clone:
    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def _remote(self) -> tuple[str, str]:
        """The name and URL of `origin`, or else of the first. Blanks if there is none."""
        entries = self._text("config", "-z", "--get-regexp", r"^remote\..*\.url$").split("\0")
        urls: dict[str, str] = {}
        for key, _, url in (entry.partition("\n") for entry in entries if entry):
            urls.setdefault(key.removeprefix("remote.").removesuffix(".url"), url)
        name = "origin" if "origin" in urls else next(iter(urls), "")
        return name, urls.get(name, "")

    @cached_property
    def identity(self) -> str:
        if not (url := self._remote[1]):
            return self.identity_without_remote
        is_folder = not REMOTE_URL.fullmatch(url)
        return remote_identity(os.path.normpath(self.root / url) if is_folder else url)

    @cached_property
    def identity_without_remote(self) -> str:
        return NO_REMOTE + self._text("rev-list", "--first-parent", "--max-parents=0", self.tip.commit)[:12]

    @cached_property
    def tip(self) -> Tip:
        """Of the default branch. A remote that was never fetched leaves the local branch of a usual name."""
        remote = self._remote[0]
        tracking = [f"refs/remotes/{remote}/{name}" for name in ("HEAD", *USUAL_DEFAULTS)]
        for ref in [*tracking, *(f"refs/heads/{name}" for name in USUAL_DEFAULTS)] if remote else ["HEAD"]:
            if found := self._text("rev-list", "--timestamp", "--max-count=1", ref, "--"):
                committed_at, commit = found.split()
                named = self._text("symbolic-ref", "--quiet", ref) if ref == tracking[0] else ""
                return Tip(named or ref, commit, int(committed_at))
        self._output("rev-parse", "--git-dir", check=True)  # git may refuse the folder altogether
        if remote:
            raise Invalid(
                f"This clone does not know the default branch of {remote}. Fetch that branch, and run "
                f"`git remote set-head {remote} --auto`."
            )
        raise Invalid(f"{self.root} has no commit yet, and only committed files are synced. Commit the docs first.")

    def has_held(self, commit: str) -> bool:
        """Whether the remote's branch was seen at this commit. Whatever came since, by force or not, is later."""
        is_remote = self.tip.ref.startswith("refs/remotes/")
        return is_remote and commit in self._text("rev-list", "--walk-reflogs", self.tip.ref, "--").split()

    def is_before(self, commit: str, committed_at: float) -> bool:
        """By descent. The dates decide after a rewrite, and where a shallow or stale clone lacks what lies between."""
        if re.fullmatch("[0-9a-f]+", commit):  # the server named it, and it must not pass for an option
            base = self._text("merge-base", commit, self.tip.commit)
            if base in (commit, self.tip.commit):
                return base != commit
        return self.tip.committed_at < committed_at

    def files(self) -> dict[str, str]:
        """The tip's blobs by path. A link's target is there under its own name, if it is in the repository at all."""
        listing = self._output("ls-tree", "-r", "-z", "--full-tree", self.tip.commit, check=True)
        entries = (entry.partition("\t") for entry in listing.decode(errors="replace").split("\0"))
        return {path: facts.rpartition(" ")[2] for facts, _, path in entries if facts.startswith("100")}

    def sizes(self, blobs: Sequence[str]) -> list[int]:
        rows = self._output("cat-file", "--batch-check=%(objectsize)", lines=blobs, check=True).splitlines()
        if not all(map(bytes.isdigit, rows)):
            raise Invalid("Some of the committed files are missing from this clone. Run `git fetch`, and sync again.")
        return [int(row) for row in rows]

    def contents(self, blobs: Sequence[str]) -> list[bytes]:
        output = self._output("cat-file", "--batch=%(objectsize)", lines=blobs, check=True)
        contents, end = [], -1
        for _blob in blobs:
            start = output.index(b"\n", end + 1) + 1
            end = start + int(output[end + 1 : start])
            contents.append(output[start:end])
        return contents

    def with_attribute(self, paths: Sequence[str], *attributes: str) -> set[str]:
        stdin = "".join(f"{path}\0" for path in paths)
        fields = self._output("check-attr", "--stdin", "-z", *attributes, stdin=stdin).decode().split("\0")
        return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value in ("set", "true")}

    def _text(self, *arguments: str) -> str:
        """A blank, if git has no answer."""
        return self._output(*arguments).decode(errors="replace").strip()

    def _output(self, *arguments: str, lines: Sequence[str] = (), stdin: str = "", check: bool = False) -> bytes:
        # A repository's own config could name a monitor to run. Inside one of git's hooks, GIT_DIR names another clone.
        command = ["git", "-c", "core.fsmonitor=", *arguments]
        environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        try:
            result = subprocess.run(
                command,
                cwd=self.root,
                env=environment | {"GIT_TERMINAL_PROMPT": "0"},
                input=(stdin + "".join(f"{line}\n" for line in lines)).encode(),
                capture_output=True,
                check=False,
            )
        except OSError as error:
            raise Invalid(f"Cannot run git ({error.strerror}). Install it, and sync again.") from error
        if result.returncode and check:
            cause = re.sub(r"://\S*@", "://", result.stderr.decode(errors="replace").strip())
            raise Invalid(f"git cannot read {self.root}: {cause}")
        return b"" if result.returncode else result.stdout
