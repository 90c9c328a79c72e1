"""The time of one call through each interface that agents use."""

import argparse
import inspect
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.agent import Agent
from benchmarks.floor import running_floor
from benchmarks.library import Filler
from benchmarks.server import Server, free_port, wait_until_up
from benchmarks.timing import Call, Timing, seconds, time_calls
from memories.uris import Uri

PROMPTS, PROMPTS_A_TURN, CALLS, PROCESSES = 400, 100, 100, 40
LONG_CHARS = 20_000
WRITTEN = Uri("written", "")


def time_prompts(server: Server, filler: Filler) -> Iterator[tuple[str, Timing]]:
    """In turns, so that other load falls on both. No prompt is sent twice, so neither warms a page for the other."""
    port, prompts = free_port(), filler.fresh_prompts()
    with running_floor(port) as process:
        wait_until_up(process, lambda: Agent(port, "").prompt("预热 warm"))
        agents = {"Floor: prompt": Agent(port, ""), "Prompt": server.agent()}
        took_ms: dict[str, list[float]] = {name: [] for name in agents}
        for _ in range(1 + PROMPTS // PROMPTS_A_TURN):
            for name, agent in agents.items():
                took_ms[name] += [seconds(agent.prompt, prompt) * 1000 for prompt in islice(prompts, PROMPTS_A_TURN)]
    for name, times in took_ms.items():
        yield name, Timing.of(times[PROMPTS_A_TURN:])  # the first turn warms up


def time_api(server: Server, filler: Filler) -> Iterator[tuple[str, Timing]]:
    agent, prompts, code = server.agent(), filler.fresh_prompts(), inspect.getsource(argparse)

    def prose(number: int) -> str:
        return " ".join(filler.draft(-number * 200 - part).content for part in range(200))[:LONG_CHARS]

    long_prose = [prose(number) for number in range(2 * CALLS)]
    calls: dict[str, Call] = {
        "Prompt of 20,000 characters, code": lambda n: agent.prompt(f"{next(prompts)}\n\n{code[n * 500 :][:19_700]}"),
        "Prompt of 20,000 characters, prose": lambda n: agent.prompt(long_prose[n]),
        "Session start": lambda n: agent.start_session(),
        "REST recall": lambda n: agent.call("POST", "/browse/recall", {"query": next(prompts)}),
        "REST search": lambda n: agent.call("POST", "/browse/search", {"query": next(prompts)}),
        "REST search in a domain": lambda n: agent.call(
            "POST", "/browse/search", {"query": next(prompts), "domain": filler.draft(0).parent.domain}
        ),
        "MCP search": lambda n: agent.tool("lore_search", query=next(prompts)),
        "REST create": lambda n: agent.create(WRITTEN.child(f"n{n}"), filler.draft(n, edition=-1)),
        "MCP open": lambda n: agent.tool("lore_get_node", uri=str(WRITTEN.child(f"n{n}"))),
        "MCP update": lambda n: agent.tool(
            "lore_update_node", uri=str(WRITTEN.child(f"n{n}")), content=filler.draft(n, edition=-2).content
        ),
        "REST delete": lambda n: agent.delete(WRITTEN.child(f"n{n}")),
    }
    for name, call in calls.items():
        yield name, time_calls(call, CALLS)


def time_hook(server: Server, filler: Filler) -> Iterator[tuple[str, Timing]]:
    """From the start of the process to its end, as an agent's host waits for it."""
    prompts = filler.fresh_prompts()
    with tempfile.TemporaryDirectory() as home:
        environment = {
            "HOME": home,
            "LORE_BASE_URL": f"http://127.0.0.1:{server.port}",
            "LORE_API_TOKEN": server.token,
            "PYTHONPYCACHEPREFIX": f"{home}/bytecode",  # an installed package has it; the warm-up writes it here
        }

        def run(*command: str | Path) -> None:
            payload = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": home, "prompt": next(prompts)})
            done = subprocess.run(command, input=payload, env=environment, capture_output=True, text=True, check=True)
            if done.stderr:
                raise SystemExit(done.stderr)

        yield "Floor: bare Python", time_calls(lambda n: run(sys.executable, "-c", "pass"), PROCESSES)
        lore = Path(sys.executable).with_name("lore")
        yield "Hook", time_calls(lambda n: run(lore, "hook", "claude-code"), PROCESSES)
