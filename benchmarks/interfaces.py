"""The time of one call through each interface that agents use."""

import argparse
import inspect
import uuid
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from benchmarks.agent import PROJECT, Agent
from benchmarks.floor import running_floor
from benchmarks.following import followed_project, following
from benchmarks.library import Filler, wait_until_indexed
from benchmarks.server import Server, free_port, wait_until_up
from benchmarks.timing import Call, Timing, seconds, time_calls
from common.tool_calls import COMMAND, EDIT, ToolCall
from memories.uris import Uri

PROMPTS, WARM_UP_PROMPTS, PROMPTS_A_TURN, CALLS = 400, 100, 25, 100
FLOOR = "Floor: prompt"
LONG_CHARS = 20_000
WRITTEN = Uri("written", "")

Sender = Callable[[str], object]


def time_prompts(server: Server, filler: Filler, other: Server | None = None) -> Iterator[tuple[str, object]]:
    port, agent = free_port(), server.agent()
    with running_floor(port) as process:
        wait_until_up(process, lambda: Agent(port, "").prompt("预热 warm"))
        senders: dict[str, Sender] = {
            FLOOR: Agent(port, "").prompt,
            "Prompt": agent.prompt,
            "Prompt from a hook": conversation(agent, PROJECT),
        }
        if other:
            senders["Beside: prompt"] = other.agent().prompt
            senders["Beside: prompt from a hook"] = conversation(other.agent(), PROJECT)
        timings = in_turns(senders, filler)
    yield from timings.items()
    floor = timings.pop(FLOOR)
    for name, timing in timings.items():
        yield f"{name}, p50 in floors", f"{timing.p50_ms / floor.p50_ms:.2f}"


def time_prompts_with_docs(server: Server, filler: Filler, repository: Path) -> Iterator[tuple[str, Timing]]:
    agent = server.agent()
    with following(server, repository) as sync:
        sync()
        wait_until_indexed()
        project = followed_project()
        senders = {
            "Prompt from a hook, in a project with docs": conversation(agent, project),
            "Prompt from a hook, in another project": conversation(agent, PROJECT),
        }
        yield from in_turns(senders, filler).items()
        yield "Session start, with docs", time_calls(lambda n: agent.start_session(project=project), CALLS)


def conversation(agent: Agent, project: str) -> Sender:
    agent.start_session(session_id := uuid.uuid4().hex, project)
    return lambda prompt: agent.hook_prompt(prompt, session_id, project)


def in_turns(
    senders: Mapping[str, Sender], filler: Filler, count: int = PROMPTS, warm_up: int = WARM_UP_PROMPTS
) -> dict[str, Timing]:
    """So that other load falls on all. No prompt is sent twice, so none warms a page for another."""
    prompts = filler.fresh_prompts()
    took_ms: dict[str, list[float]] = {name: [] for name in senders}
    for _ in range((warm_up + count) // PROMPTS_A_TURN):
        for name, send in senders.items():
            took_ms[name] += [seconds(send, prompt) * 1000 for prompt in islice(prompts, PROMPTS_A_TURN)]
    return {name: Timing.of(times[warm_up:]) for name, times in took_ms.items()}


def failure(text: str) -> ToolCall:
    return ToolCall(COMMAND, "make test", failed=True, lines=[f"Error: {text}", "make: *** [test] Error 1"])


def time_api(server: Server, filler: Filler) -> Iterator[tuple[str, Timing]]:
    agent, prompts, code = server.agent(), filler.fresh_prompts(), inspect.getsource(argparse)

    def prose(number: int) -> str:
        return " ".join(filler.draft(-number * 200 - part).content for part in range(200))[:LONG_CHARS]

    long_prose = [prose(number) for number in range(2 * CALLS)]
    calls: dict[str, Call] = {
        "Prompt of 20,000 characters, code": lambda n: agent.prompt(f"{next(prompts)}\n\n{code[n * 500 :][:19_700]}"),
        "Prompt of 20,000 characters, prose": lambda n: agent.prompt(long_prose[n]),
        "Session start": lambda n: agent.start_session(),
        "Tool call, an edit": lambda n: agent.tool_done(ToolCall(EDIT, paths=[f"src/app/part_{n}.py"]), "calls"),
        "Tool call, a failure": lambda n: agent.tool_done(failure(next(prompts)), f"calls{n}"),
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
