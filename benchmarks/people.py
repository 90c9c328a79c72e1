"""A team's recall beside one person's. Each gets a copy of the same library, so that nothing is embedded twice."""

import logging
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
from django.conf import settings
from django.db import connection, transaction

from access.acting import acting_as
from access.models import Person, Scope
from access.tokens import save_token
from benchmarks.agent import Agent
from benchmarks.library import PER_PARENT, ROOT, Filler, grow_to, refresh_findings
from benchmarks.server import Server
from benchmarks.timing import Timing, seconds
from common.db.locks import Lock, wait_for_lock
from common.db.sql import execute
from memories.index.graphs import create_graphs, drop_graphs
from memories.index.models import Stale
from memories.index.spaces import serving_space
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Node
from memories.services import writing
from recall.pipeline.deadline import Deadline
from recall.pipeline.query import Query
from recall.pipeline.run import run_pipeline
from settings_app.services import current_settings

TURNS, WARM_TURNS, PROMPTS_A_TURN = 100, 20, 10
COMPARED_PROMPTS = 200
DEADLINE_MS = 60_000

# With their titles, and so their views, as they were. They are spread evenly over the library.
HAND_OUT = """
update memories_node node set domain = 'personal', path = split_part(path, '/', 2), parent_id = null,
    person_id = (%(people)s::bigint[])[1 + place %% cardinality(%(people)s::bigint[])]
from (
    select id, row_number() over (order by md5(path)) as place from memories_node
    where domain = %(domain)s and parent_id is not null
) drawn where node.id = drawn.id and place <= %(count)s returning node.id
"""


def measure_people(data: Path, size: int, count: int, owned: Sequence[int]) -> None:
    if count * max(owned) > size - size // PER_PARENT - 1:
        raise click.ClickException("The people would own more memories than there are. Lower --own, or raise --size.")
    filler = Filler.from_folder(data)
    with Server():
        grow_to(size, filler)
    logging.getLogger("common.jobs").disabled = True  # our nudges go to the stopped server, and none is needed
    with _copy() as (lone, at_lone), _copy() as (team, at_team):
        with _connected_to(at_lone):
            lone_tokens = list(_add_people(1).values())
            _settle()
        with _connected_to(at_team):
            tokens = _add_people(count)
            click.echo(f"| Own memories of each | One person, p50 / p95 in ms | {count} people | Ratio | Unchanged |")
            click.echo("|---|---|---|---|---|")
            for own in owned:
                _settle(list(tokens), own)
                alone, together = _time_in_turns([(lone, lone_tokens), (team, list(tokens.values()))], filler)
                ratio, same = together.p50_ms / alone.p50_ms, _share_unchanged(next(iter(tokens)), filler)
                click.echo(f"| {own} | {alone} | {together} | {ratio:.2f} | {same:.1%} |")


@contextmanager
def _copy() -> Iterator[tuple[Server, Path]]:
    """A server on a copy of the stopped home, and the folder of its sockets."""
    with tempfile.TemporaryDirectory(prefix="lore-benchmark-", dir="/tmp") as folder:
        # Unlike shutil, cp keeps PostgreSQL as the owner of its files.
        subprocess.run(["cp", "-a", f"{settings.HOME.root}/.", folder], check=True)
        with Server(LORE_HOME=folder) as server:
            yield server, replace(settings.HOME, root=Path(folder)).sockets


@contextmanager
def _connected_to(sockets: Path) -> Iterator[None]:
    options = connection.settings_dict["OPTIONS"]
    connection.close()
    connection.settings_dict["OPTIONS"] = options | {"host": str(sockets)}
    try:
        yield
    finally:
        connection.close()
        connection.settings_dict["OPTIONS"] = options


def _add_people(count: int) -> dict[int, str]:
    """Their tokens, by id. The first is the server's own."""
    Person.objects.bulk_create(Person(name=f"member-{number}") for number in range(1, count))
    tokens = {person: f"token-{person}" for person in Person.objects.order_by("pk").values_list("pk", flat=True)}
    for person, token in tokens.items():
        with acting_as(person):
            save_token(token, Scope.WRITE, token)
    return tokens


def _settle(people: Sequence[int] = (), own: int = 0) -> None:
    """Give each so many memories. Both copies get fresh tables, graphs and findings, so that neither gains by that."""
    space = serving_space()
    assert space and space.dimension
    with wait_for_lock(Lock.SPACE, space.pk):  # or the worker would build the graphs too
        drop_graphs(space)
        with writing():
            count = len(people) * own - Node.everyones.exclude(person=None).count()
            handed = Node.everyones.raw(HAND_OUT, {"people": list(people), "domain": ROOT.domain, "count": count})
            index_nodes(list(Node.everyones.filter(pk__any=[node.pk for node in handed])))
            Stale.objects.all().delete()  # no view has changed
        execute("vacuum full analyze")
        create_graphs(space, space.dimension)
    execute("vacuum analyze")
    refresh_findings()


def _time_in_turns(sides: Sequence[tuple[Server, Sequence[str]]], filler: Filler) -> list[Timing]:
    """Both get the same prompts, and go first by turns. Each turn is the next person's."""
    prompts = filler.fresh_prompts()
    took_ms: list[list[float]] = [[] for _ in sides]
    for turn in range(WARM_TURNS + TURNS):
        texts = list(islice(prompts, PROMPTS_A_TURN))
        for (server, tokens), times in list(zip(sides, took_ms, strict=True))[:: (-1) ** turn]:
            agent = Agent(server.port, tokens[turn % len(tokens)])
            times += [seconds(agent.prompt, text) * 1000 for text in texts]
    return [Timing.of(times[WARM_TURNS * PROMPTS_A_TURN :]) for times in took_ms]


def _share_unchanged(person: int, filler: Filler) -> float:
    """Of prompts, those with the same candidates and scores once all other people's memories are out of the index."""
    values, prompts = current_settings(), list(islice(filler.fresh_prompts(), COMPARED_PROMPTS))

    def scores() -> list[dict[int, float]]:
        traces = (run_pipeline(Query(prompt), values, Deadline(DEADLINE_MS)) for prompt in prompts)
        return [{found.hit.node_id: found.score for found in trace.candidates} for trace in traces]

    with acting_as(person), writing():
        among_others = scores()
        unindex_nodes(list(Node.everyones.filter(person__isnull=False).exclude(person=person).only("pk")))
        alone = scores()
        transaction.set_rollback(True)
    return sum(one == other for one, other in zip(among_others, alone, strict=True)) / len(prompts)
