"""Prompts in turns with a server that is already running and speaks the same protocol, such as Lore's."""

from itertools import takewhile
from pathlib import Path

import click

from benchmarks.agent import Agent, BadReply
from benchmarks.interfaces import in_turns
from benchmarks.library import Filler, grow_to
from benchmarks.server import Server

PROMPTS, WARM_UP_PROMPTS = 100, 25


def measure_peer(data: Path, size: int, port: int, token: str) -> None:
    filler = Filler.from_folder(data)
    if _fill(Agent(port, token), filler, size):
        click.pause("Press a key when the other server has indexed its new memories.")
    with Server() as server:
        grow_to(size, filler)
        server.wait_until_quiet()
        # A connection each time, as from a hook. The other's could be closed as idle during a turn of ours.
        senders = {
            "This server": lambda prompt: server.agent().prompt(prompt),
            "The other": lambda prompt: Agent(port, token).prompt(prompt),
        }
        timings = in_turns(senders, filler, PROMPTS, WARM_UP_PROMPTS)
    ours, theirs = timings.values()
    for name, timing in timings.items():
        click.echo(f"{name}, p50 / p95 in ms: {timing}")
    click.echo(f"The other's p50, as a multiple of ours: {theirs.p50_ms / ours.p50_ms:.1f}")


def _fill(peer: Agent, filler: Filler, size: int) -> int:
    """Writes the memories that it lacks, and returns how many."""

    def lacks(number: int) -> bool:
        uri = (draft := filler.draft(number)).parent.child(draft.title)
        try:
            peer.call("GET", "/browse/node", domain=uri.domain, path=uri.path)
        except BadReply:
            return True
        return False

    missing = sorted(takewhile(lacks, reversed(range(size))))
    for draft in map(filler.draft, missing):
        peer.create(draft.parent.child(draft.title), draft)
    return len(missing)
