"""Prove `lore connect` with the real agent programs: python -m scripts.real_hosts BIN_FOLDER [HOST...]"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import httpx

from scripts.real_hosts.model import ANSWER, RECALL, MockModel
from scripts.real_hosts.programs import Program, programs
from tests.support.stack import Stack, eventually

BOOT_RULE = "Sign every changelog entry with a heron."
URI = "project://tidepool_deploy"
CONTENT = "Deploy tidepool with `make ship`, and only after the canary has been green for ten minutes."
PROMPT = "How do I deploy tidepool to production?"


class Agent:
    """One real program, in a throwaway home."""

    def __init__(self, name: str, program: Program, home: Path, bin_folder: Path) -> None:
        self.name, self.program, self.home = name, program, home
        self.folder = home / "work"
        self.folder.mkdir(parents=True)
        for path, text in program.files.items():
            (home / path).parent.mkdir(exist_ok=True)
            (home / path).write_text(text)
        search_path = os.pathsep.join([str(bin_folder), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = {"HOME": str(home), "PATH": search_path, **program.environment}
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

    def answers(self, model: MockModel, situation: str) -> None:
        model.requests.clear()
        started = time.monotonic()
        answered = ANSWER in self.run(*self.program.command, PROMPT) and PROMPT in model.seen
        self.check(f"the prompt goes through {situation} ({time.monotonic() - started:.0f} s)", answered)

    def check(self, claim: str, holds: object) -> None:
        click.echo(f"{'ok  ' if holds else 'FAIL'} {self.name}: {claim}")
        if not holds:
            self.failures += 1
            click.echo(self.output[-2000:])


def sign_in(console: httpx.Client, stack: Stack) -> None:
    link = f"/setup/account?key={stack.home.invitation_file.read_text()}"
    console.get(link)
    password = os.urandom(16).hex()
    account = {"username": "owner", "password1": password, "password2": password}
    console.post(link, data=account | {"csrfmiddlewaretoken": next(iter(console.cookies.values()))})


def used_on_console(console: httpx.Client, client_type: str) -> str | None:
    page = console.get("/panels/analytics").text
    for table in re.findall(r"<table.*?</table>", page, re.DOTALL):
        rows = [
            [re.sub(r"<.*?>", "", cell).strip() for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL)]
            for row in re.findall(r"<tr.*?</tr>", table, re.DOTALL)
        ]
        for row in rows:
            if row[0] == client_type and "Used" in rows[0]:
                return row[rows[0].index("Used")]
    return None


def prove_memory(agent: Agent, stack: Stack, model: MockModel, console: httpx.Client) -> None:
    agent.check(f"version {agent.run(agent.program.command[0], '--version').strip()}", agent.output)
    agent.check("lore connect succeeds", agent.lore("connect", stack))
    agent.answers(model, "with the server up")
    agent.check("the model sees the boot text once", model.first_with(PROMPT).count(BOOT_RULE) == 1)
    agent.check("the model sees one <recall> block", len(RECALL.findall(model.first_with(PROMPT))) == 1)
    agent.check("lore_get_node returns the memory", CONTENT in model.seen)
    used = dict(stack.query("select client_type, count(used_at) from analytics_shownline group by 1"))
    agent.check("the database holds one Used", used.get(agent.program.client_type) == 1)
    agent.check("the console shows one Used", used_on_console(console, agent.program.client_type) == "1")


@click.command()
@click.argument("bin_folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("hosts", nargs=-1, type=click.Choice(list(programs(""))))
def main(bin_folder: Path, hosts: tuple[str, ...]) -> None:
    """BIN_FOLDER holds claude, codex and gemini, as node_modules/.bin does."""
    with tempfile.TemporaryDirectory(prefix="lore hosts ") as homes, MockModel() as model:
        agents = [
            Agent(name, program, Path(homes, name), bin_folder)
            for name, program in programs(model.url).items()
            if name in hosts or not hosts
        ]
        with Stack() as stack:
            api = stack.start().api
            (api.update if api.exists("core://agent") else api.create)("core://agent", content=BOOT_RULE)
            api.create(URI, CONTENT, disclosure="When deploying tidepool to production")
            eventually(api.is_healthy, 300)
            with httpx.Client(base_url=stack.url, trust_env=False) as console:
                sign_in(console, stack)
                for agent in agents:
                    prove_memory(agent, stack, model, console)
        for agent in agents:
            agent.answers(model, "with the server stopped")
        # The kernel accepts each connection, and nothing ever reads it.
        with socket.create_server(("127.0.0.1", int(stack.environment["LORE_PORT"]))):
            for agent in agents:
                agent.answers(model, "with the server hanging")
    sys.exit(any(agent.failures for agent in agents))


main()
