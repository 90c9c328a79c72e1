"""Prove `lore connect` and `lore enrich` with the real programs: python -m scripts.real_hosts BIN_FOLDER [HOST...]"""

import os
import re
import socket
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import click
import httpx

from access.runtimes import ESCAPES_NOTE
from client.hosts import HOSTS
from scripts.real_hosts.agent import PROJECT, PROMPT, Agent
from scripts.real_hosts.enriching import prove_enrich
from scripts.real_hosts.mid_turn import (
    add_memory_of_error,
    prove_failure,
    prove_hint,
    prove_not_held_up,
    time_ordinary_calls,
)
from scripts.real_hosts.model import ANSWER, DELEGATE, RECALL, SUBTASK, SUMMARY, MockModel
from scripts.real_hosts.programs import programs
from scripts.real_hosts.terminal import Terminal
from tests.support.stack import Stack, eventually

BOOT_RULE = "Sign every changelog entry with a heron, and run make with 2>&1."
URI = f"project://{PROJECT}/部署"
ONLY_ON_THE_MAP = "marée_basse"
CONTENT = "Deploy tidepool with `make ship`, and only after the canary has been green for ten minutes."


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


def starts_in(text: str) -> tuple[int, int]:
    """How often it holds the boot text, and the map."""
    return text.count(BOOT_RULE), re.sub(r"<recall s.*?</recall>", "", text, flags=re.DOTALL).count(ONLY_ON_THE_MAP)


def prove_memory(agent: Agent, stack: Stack, model: MockModel, console: httpx.Client) -> None:
    agent.check(f"version {agent.run(agent.program.command[0], '--version').strip()}", agent.output)
    agent.check("lore connect succeeds", agent.lore("connect", stack))
    agent.answers(model, "with the server up")
    agent.check("the model sees the boot text and the map once", starts_in(model.first_with(PROMPT)) == (1, 1))
    blocks = [block for block in RECALL.finditer(model.first_with(PROMPT)) if block["session_id"] != "boot"]
    agent.check("the model sees one <recall> block for the prompt", len(blocks) == 1)
    log = stack.query("select client_type, prompt from analytics_loggedrecall where phase = 'prompt'")
    logged = [prompt for client_type, prompt in log if client_type == agent.program.client_type]
    agent.check("the log holds the prompt and nothing that the host added", logged == [PROMPT])
    agent.check("lore_get_node returns the memory", CONTENT in model.seen)
    used = dict(stack.query("select client_type, count(used_at) from analytics_shownline group by 1"))
    agent.check("the database holds one Used", used.get(agent.program.client_type) == 1)
    agent.check("the console shows one Used", used_on_console(console, agent.program.client_type) == "1")


def prove_subagent(agent: Agent, stack: Stack, model: MockModel) -> None:
    agent.check("the prompt goes through with a subagent", agent.ask(model, DELEGATE + PROMPT))
    first = next((text for text in model.turns if SUBTASK in text and DELEGATE not in text), "")
    agent.check("a subagent sees the boot text and the map once", starts_in(first) == (1, 1))
    own = stack.query("select session_id, projects from analytics_conversation where session_id like '%@%'")
    agent.check("it is a conversation of its own", [projects for name, projects in own if name in first] == [[PROJECT]])


def prove_confirmation(agent: Agent, stack: Stack, model: MockModel) -> None:
    """Nobody is there to confirm, so Codex cancels whatever it would ask about."""
    for tool, uri, is_written in [
        ("lore_update_node", URI, True),
        ("lore_update_node", "core://agent", False),
        ("lore_update_boot", "core://agent", False),
    ]:
        agent.ask(model, f"Use {tool} to append to {uri}: Mind the crabs.")
        holds = f"call_mock_{tool}" in model.seen and ("crabs" in stack.api.read(uri)["content"]) == is_written
        agent.check(f"{tool} {'appends to' if is_written else 'does not change'} {uri} unasked", holds)


def prove_forgetting(agent: Agent, model: MockModel) -> None:
    agent.ask(model, PROMPT)
    agent.check("the model is told how angle brackets were escaped", ESCAPES_NOTE[:30] in model.first_with(PROMPT))
    with closing(Terminal(["gemini"], agent.folder, agent.environment | {"TERM": "xterm-256color"})) as terminal:

        def turn_after(situation: str) -> str:
            model.requests.clear()
            terminal.enter(f"Say hello, {situation}.", ANSWER)
            agent.output, turn = terminal.screen, model.first_with(situation)
            agent.check(f"the model has the boot text and the map once {situation}", starts_in(turn) == (1, 1))
            return turn

        terminal.wait_for("Type your message")
        turn_after("in a terminal")
        terminal.enter("/clear", "Type your message")
        agent.check("/clear drops the earlier turn", "in a terminal" not in turn_after("after /clear"))
        turn_after("on the next prompt")
        terminal.enter("/compress", "compressed")
        before, _, after = turn_after("after /compress").partition("after /compress")
        agent.check(
            "/compress leaves a summary, and the prompt brings the rest", SUMMARY in before and BOOT_RULE in after
        )


@click.command()
@click.argument("bin_folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("hosts", nargs=-1, type=click.Choice(list(programs(""))))
@click.option("--rounds", default=0, help="How often to time a turn of 100 tool calls in Claude Code.")
def main(bin_folder: Path, hosts: tuple[str, ...], rounds: int) -> None:
    """BIN_FOLDER holds claude, codex, gemini, copilot and opencode, as node_modules/.bin does."""
    with tempfile.TemporaryDirectory(prefix="lore hosts ") as homes, MockModel() as model:
        agents = [
            Agent(name, program, Path(homes, name), bin_folder)
            for name, program in programs(model.url).items()
            if name in hosts or not hosts
        ]
        with Stack() as stack:
            api = stack.start().api
            (api.update if api.exists("core://agent") else api.create)("core://agent", content=BOOT_RULE)
            api.create(f"project://{PROJECT}", "")
            api.create(f"project://{PROJECT}/{ONLY_ON_THE_MAP}", "The sensors are dry at low water.")
            api.create(URI, CONTENT, disclosure="When deploying tidepool to production")
            add_memory_of_error(stack)
            eventually(api.is_healthy, 300)
            with httpx.Client(base_url=stack.url, trust_env=False) as console:
                sign_in(console, stack)
                for agent in agents:
                    prove_memory(agent, stack, model, console)
                    prove_failure(agent, stack, model)
                    prove_hint(agent, model)
                    if agent.name == "claude-code" and rounds:
                        time_ordinary_calls(agent, model, rounds)
                    if agent.program.has_subagent_hook:
                        prove_subagent(agent, stack, model)
                    if agent.name == "codex":
                        prove_confirmation(agent, stack, model)
                    if agent.name == "gemini":
                        prove_forgetting(agent, model)
                    if HOSTS[agent.name]().headless:
                        prove_enrich(agent, stack, model)
        for agent in agents:
            agent.answers(model, "with the server stopped")
            prove_not_held_up(agent, model, "with the server stopped")
        # The kernel accepts each connection, and nothing ever reads it.
        with socket.create_server(("127.0.0.1", int(stack.environment["LORE_PORT"]))):
            for agent in agents:
                agent.answers(model, "with the server hanging")
                prove_not_held_up(agent, model, "with the server hanging")
    sys.exit(any(agent.failures for agent in agents))


main()
