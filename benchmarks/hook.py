"""The hook from the start of its process to its end, as a host waits for it, beside a bare start of Python."""

import json
import subprocess
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.library import Filler, grow_to
from benchmarks.server import Server
from benchmarks.timing import Timing, seconds
from client.connect.hooks import OR_ELSE, hook_command

ROUNDS, WARM_UP = 60, 3
BARE, ISOLATED = "Floor: bare Python", "Floor: Python with -I -S"
ROUTINE_FILE = "shopfront/cart_totals.py"  # no memory names it or its folder, so it is not sent
ROUTINE_COMMANDS = (
    *("ls -la shopfront", "git status --short", "pytest -q tests/test_cart.py 2>&1 | tail -n 5"),
    *('grep -rn "def total" shopfront', "cd shopfront && wc -l *.py", "git commit -am 'Round the total once'"),
)
FAILURE = "Exit code 2\nmaking ship\nerror: the lock on /var/lib/shop/ledger.db is held\nmake: *** [ship] Error 2"


def measure_hook(data: Path, size: int, rounds: int) -> None:
    filler = Filler.from_folder(data)
    with Server() as server:
        grow_to(size, filler)
        timings = dict(time_hook(server, filler, rounds))
    click.echo(f"| {size:,} memories | p50 / p95 in ms | In bare starts | In starts with -I -S |\n|---|---|---|---|")
    for name, timing in timings.items():
        ratios = (f"{timing.p50_ms / timings[floor].p50_ms:.2f}" for floor in (BARE, ISOLATED))
        click.echo(f"| {name} | {timing} | {' | '.join(ratios)} |")


def time_hook(server: Server, filler: Filler, rounds: int = ROUNDS) -> Iterator[tuple[str, Timing]]:
    """Each round is one turn of a new session, with the floors. Only the hook has a shell to start as well."""
    prompts, took_ms = filler.fresh_prompts(), defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        folder, failures = _connected_repository(Path(home), server), Path(home, ".lore/hook-failures.jsonl")
        start = partial(subprocess.run, env={"HOME": home}, cwd=folder, capture_output=True, check=True)
        for number in range(WARM_UP + rounds):
            session = {"session_id": uuid.uuid4().hex, "cwd": str(folder)}
            for name, (command, event) in _turn(number, prompts, filler).items():
                run = partial(start, command, input=json.dumps(session | event).encode())
                took_ms[name].append(seconds(run) * 1000)
            if failures.exists():
                raise SystemExit(failures.read_text())
        if sent := sum(file.read_text().count("sent") for file in Path(home).glob(".lore/conversations/*.calls")):
            click.echo(f"{sent} routine calls were sent, since a memory speaks of them.", err=True)
    for name, times in took_ms.items():
        yield name, Timing.of(times[WARM_UP:])


def _turn(number: int, prompts: Iterator[str], filler: Filler) -> dict[str, tuple[list[str], dict[str, Any]]]:
    def event(name: str, **fields: object) -> dict[str, Any]:
        return {"hook_event_name": name, **fields}

    command = hook_command("claude-code")
    hook, fallback = (["/bin/sh", "-c", each] for each in (command, command.partition(OR_ELSE)[2]))
    routine = {"command": ROUTINE_COMMANDS[number % len(ROUTINE_COMMANDS)]}
    return {
        "Hook: session start": (hook, event("SessionStart", source="startup")),
        BARE: ([sys.executable, "-c", "pass"], {}),
        "Hook: prompt": (hook, event("UserPromptSubmit", prompt=next(prompts))),
        "Hook: routine read": (hook, event("PostToolUse", tool_name="Read", tool_input={"file_path": ROUTINE_FILE})),
        "Hook: routine command": (
            hook,
            event("PostToolUse", tool_name="Bash", tool_input=routine, tool_response={"stdout": "done\n" * 20}),
        ),
        ISOLATED: ([sys.executable, "-I", "-S", "-c", "pass"], {}),
        "Hook: failed command": (
            hook,
            event("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make ship"}, error=FAILURE),
        ),
        "Hook: end of a turn": (hook, event("Stop", last_assistant_message=filler.draft(number).content)),
        "Hook: prompt, by `lore hook`": (fallback, event("UserPromptSubmit", prompt=next(prompts))),
    }


def _connected_repository(home: Path, server: Server) -> Path:
    (home / ".lore/hosts").mkdir(parents=True)
    connection = {"base_url": f"http://127.0.0.1:{server.port}", "api_token": server.token}
    (home / ".lore/hosts/claude-code.json").write_text(json.dumps(connection))
    folder = home / "work/shop"
    (folder / ROUTINE_FILE).parent.mkdir(parents=True)
    (folder / ROUTINE_FILE).touch()
    for arguments in (["init"], ["remote", "add", "origin", "git@example.com:acme/shop.git"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return folder
