"""Putting one question to the user's own agent program, with no tools and no hooks."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from client.hook.config import client_folder
from client.hosts import HOSTS, INSTRUCTIONS_FILE, Headless, Host
from common.errors import Conflict, ConnectionTestFailed
from common.text import one_line

TIMEOUT_S = 600
QUOTED_CHARS = 500
# Before any model is called, a program may put a file in the place of `@path`, or a skill in that of `$name`.
# A message is JSON, in which the escapes mean the same.
MENTIONS = str.maketrans({"@": r"\u0040", "$": r"\u0024"})


def headless_hosts() -> dict[str, Host]:
    """By the name of their program."""
    return {host.program: host for describe in HOSTS.values() if (host := describe()).headless}


def is_installed(host: Host) -> bool:
    return bool(shutil.which(host.program))


class Program:
    def __init__(self, host: Host, folder: Path, model: str) -> None:
        self._host, self._folder, self._model = host, folder, model

    def ask(self, instructions: str, message: str) -> str:
        headless = self._headless
        for name, text in {**headless.files, INSTRUCTIONS_FILE: instructions}.items():
            (self._folder / name).parent.mkdir(exist_ok=True)
            (self._folder / name).write_text(text, encoding="utf-8")
        model = self._model or headless.default_model
        arguments = [*headless.arguments, *([f"--model={model}"] if model else [])]
        return self._run(arguments, message.translate(MENTIONS), dict(headless.environment))

    @cached_property
    def _headless(self) -> Headless:
        assert self._host.headless
        try:
            return self._host.headless(self._folder, self._look_up)
        except (ValueError, LookupError, TypeError) as error:
            text = f"The tools of this version of `{self._host.program}` cannot be turned off, so nothing was sent."
            raise ConnectionTestFailed(f"{text} Upgrade it, or choose another with --with.") from error

    def _look_up(self, *arguments: str) -> Any:
        return json.loads(self._run(list(arguments), "", {}))

    def _run(self, arguments: list[str], text: str, environment: dict[str, str]) -> str:
        name = self._host.program
        with subprocess.Popen(
            [name, *arguments],
            cwd=self._folder,
            env=os.environ | {"PWD": str(self._folder)} | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(text, TIMEOUT_S)
            except subprocess.TimeoutExpired:
                raise ConnectionTestFailed(f"`{name}` gave no answer in {TIMEOUT_S} s. Try again later.") from None
            finally:
                if process.returncode is None:  # the program is often a launcher, whose child would go on
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            said = one_line(f"{errors} {output}")[-QUOTED_CHARS:]
            raise ConnectionTestFailed(
                f"`{name}` failed with status {process.returncode}: {said}\n"
                "Check that it is up to date, signed in and within its usage limit."
            )
        return output


@contextmanager
def program_of(host: Host, model: str) -> Iterator[Program]:
    """In a folder of ours, where no repository's settings hold. Always the same one, since hosts remember each."""
    folder = Path(client_folder(), "enrich", host.name)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(f"Another `lore enrich` is using `{host.program}`. Wait for it to end.") from None
        yield Program(host, folder, model)
