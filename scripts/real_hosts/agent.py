import os
import subprocess
import sys
import time
from pathlib import Path

import click

from scripts.real_hosts.model import ANSWER, MockModel
from scripts.real_hosts.programs import Program
from tests.support.stack import Stack

PROJECT = "潮池"
PROMPT = "How do I deploy tidepool to production?"


class Agent:
    """One real program, in a throwaway home."""

    def __init__(self, name: str, program: Program, home: Path, bin_folder: Path) -> None:
        self.name, self.program, self.home = name, program, home
        self.folder = home / PROJECT
        self.folder.mkdir(parents=True)
        for path, text in program.files.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text)
        search_path = os.pathsep.join([str(bin_folder), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = {"HOME": str(home), "PATH": search_path, "PWD": str(self.folder), **program.environment}
        self.output, self.failures = "", 0

    def run(self, *command: str, **environment: str) -> str:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        self.output = done.stdout + done.stderr
        return done.stdout if done.returncode == 0 else ""

    def lore(self, command: str, stack: Stack) -> str:
        server = {name: stack.environment[name] for name in ("LORE_HOME", "LORE_PORT")}
        return self.run("lore", command, self.name, **server)

    def ask(self, model: MockModel, prompt: str) -> bool:
        model.requests.clear()
        return ANSWER in self.run(*self.program.command, prompt) and prompt in model.seen

    def answers(self, model: MockModel, situation: str) -> None:
        started = time.monotonic()
        answered = self.ask(model, PROMPT)
        self.check(f"the prompt goes through {situation} ({time.monotonic() - started:.0f} s)", answered)

    def check(self, claim: str, holds: object) -> None:
        click.echo(f"{'ok  ' if holds else 'FAIL'} {self.name}: {claim}")
        if not holds:
            self.failures += 1
            click.echo(self.output[-2000:])
