"""Memory in the middle of a turn, and what it costs the turn."""

import json
from statistics import median

from client.hook.trace import Failure
from common.events import TOOL_DONE
from scripts.real_hosts.agent import PROJECT, Agent
from scripts.real_hosts.model import LEFT_OFF, MockModel
from tests.support.stack import Stack

ERROR = "error: barnacle ledger is sealed by another harbourmaster"
REMEDY = "Wait for slack water, and then run `make unseal`."
MANY_CALLS = 20


def add_memory_of_error(stack: Stack) -> None:
    stack.api.create(f"project://{PROJECT}/ledger", f"The loader stops with `{ERROR}`. {REMEDY}")


def prove_failure(agent: Agent, stack: Stack, model: MockModel) -> None:
    (agent.folder / "load.sh").write_text(f"echo 'loading'; echo '{ERROR}' >&2; exit 3\n")
    agent.check("the prompt goes through with a failing command", agent.ask(model, "Run 1 times: sh load.sh"))
    agent.check("the failure brings its memory, and the model opens it", REMEDY in model.seen)
    used = stack.query(
        "select line.client_type from analytics_shownline line where used_at is not null and uri like '%/ledger'"
    )
    agent.check("that counts as Used", used.count((agent.program.client_type,)) == 1)


def prove_hint(agent: Agent, model: MockModel) -> None:
    agent.ask(model, "Say hello.")
    agent.check("the end of the last turn was heard", LEFT_OFF in model.seen)
    in_guidance = model.turns[0].count("<save_hint")
    agent.ask(model, "No, we never use npm here. From now on always use pnpm.")
    agent.check("a correction brings one hint to save", model.turns[0].count("<save_hint") == in_guidance + 1)


def prove_not_held_up(agent: Agent, model: MockModel, situation: str) -> None:
    """Each of the calls fails, so that each would be sent."""
    trace = agent.home / ".lore/hook-failures.jsonl"
    trace.unlink(missing_ok=True)
    seconds = _turn_s(agent, model, MANY_CALLS, "ls missing-#")
    failures = [Failure(**json.loads(line)) for line in trace.read_text().splitlines()]
    waits = sum(failure.event == TOOL_DONE and "no answer" in failure.reason for failure in failures)
    claim = f"{MANY_CALLS} failing commands wait at most once {situation} ({seconds:.1f} s)"
    agent.check(claim, len(model.turns) > MANY_CALLS and waits <= 1)


def time_ordinary_calls(agent: Agent, model: MockModel, rounds: int) -> None:
    """In turns with the same host and no hook on a tool call."""
    file = agent.home / ".claude/settings.json"
    connected = file.read_text()
    hooks = {event: groups for event, groups in json.loads(connected)["hooks"].items() if "Tool" not in event}
    pairs = []
    for _ in range(rounds):
        file.write_text(json.dumps({"hooks": hooks}))
        without = _turn_s(agent, model, 100, "test -n #")
        file.write_text(connected)
        pairs.append((without, _turn_s(agent, model, 100, "test -n #")))
    added = median(hooked - without for without, hooked in pairs)
    times = ", ".join(f"{without:.1f} to {hooked:.1f}" for without, hooked in pairs)
    agent.check(f"the hook adds {added:.1f} s to 100 ordinary commands ({times})", len(model.turns) > 100)


def _turn_s(agent: Agent, model: MockModel, calls: int, command: str) -> float:
    """From the model's first request to its last."""
    agent.ask(model, f"Run {calls} times: {command}")
    times = model.times[-len(model.requests) :]
    return times[-1] - times[0]
