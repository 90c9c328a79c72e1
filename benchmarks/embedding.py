"""Text embedded a second, here and in another checkout. Both get the same texts, in alternating turns."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np
import psycopg

from benchmarks.agent import Agent, BadReply
from benchmarks.memory import role_of, wait_for_quiet
from benchmarks.server import Server
from common.batches import batches, batches_by_size
from common.sections import cut_into_pieces
from loreproject.stack.home import Home
from loreproject.stack.servers import ENVIRONMENT
from memories.index.views import views_of
from memories.index.words import HAN
from memories.models import Node
from memories.services import Draft
from memories.uris import Uri
from recall.evaluation.labelled import libraries_under

HERE = Path(__file__).parent.parent
ROOT = Uri("embedded", "")
LONG_BYTES = 800
ALONE_BYTES, WORKER_BYTES = 15_000, 40_000  # of content in a turn
TEXTS_AT_ONCE = 8  # other work on the machine changes within a second

Kinds = dict[str, list[Draft]]


def measure_embedding(data: Path, beside: Path, turns: int, through_worker: bool) -> None:
    kinds = _kinds(data)
    click.echo("| The model alone | kB a processor second, here | Beside | Ratio | Least cosine |\n" + "|---" * 5 + "|")
    prompts = [case.query for library in libraries_under(data) for case in library.cases]
    texts = {kind: _views(_turns(drafts, ALONE_BYTES * turns, 1)[0]) for kind, drafts in kinds.items()}
    texts["Prompts"] = random.Random(0).choices(prompts, k=200 * turns)
    with _lone_embedder(HERE) as ours, _lone_embedder(beside) as theirs:
        for kind, sample in texts.items():
            click.echo(f"| {kind} | {_alone([ours, theirs], sample)} |")
    if through_worker:
        click.echo("\n| Through the worker | kB a second, here | Beside | Ratio | In processor time |")
        click.echo("|---" * 5 + "|")
        _through_workers(beside, kinds, turns)


def _kinds(data: Path) -> Kinds:
    """The libraries' memories and the sections of our own manual, by language and length."""
    drafts = [memory.draft() for library in libraries_under(data) for memory in library.memories or []]
    for page in sorted(HERE.glob("docs/*.md")):
        drafts += [Draft(ROOT, page.stem, piece.text) for piece in cut_into_pieces(page.read_text())]
    random.Random(0).shuffle(drafts)
    kinds = defaultdict(list)
    for draft in drafts:
        language = "Chinese" if len(HAN.findall(draft.content)) > len(draft.content) / 4 else "English"
        kinds[f"{language}, {'long' if _size(draft) > LONG_BYTES else 'short'}"].append(draft)
    return dict(sorted(kinds.items()))


def _size(draft: Draft) -> int:
    return len(draft.content.encode())


def _turns(drafts: Sequence[Draft], size: int, count: int) -> list[list[Draft]]:
    """Fewer if the texts run out, so that none is embedded twice."""
    return list(batches_by_size(drafts, _size, size))[:count]


def _views(drafts: Sequence[Draft]) -> list[str]:
    nodes = (Node(domain=ROOT.domain, path=d.title, content=d.content, disclosure=d.disclosure) for d in drafts)
    return [view.text for node in nodes for view in views_of(node)]


def _in_turn(turn: int) -> Iterator[int]:
    """Neither is always the first."""
    yield from (1, 0) if turn % 2 else (0, 1)


def _lone_embedder(checkout: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-P", str(HERE / "benchmarks" / "lone_embedder.py")]
    environment = os.environ | ENVIRONMENT | {"PYTHONPATH": str(checkout), "ORT_DISABLE_TELEMETRY": "1"}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=checkout, env=environment, stdin=pipe, stdout=pipe, text=True)


def _alone(embedders: Sequence[subprocess.Popen[str]], sample: Sequence[str]) -> str:
    took_s, vectors = np.zeros(2), (list[list[float]](), list[list[float]]())
    for turn, texts in enumerate(batches(sample, TEXTS_AT_ONCE)):
        for side in _in_turn(turn):
            source, reply = embedders[side].stdin, embedders[side].stdout
            assert source and reply
            print(json.dumps(texts), file=source, flush=True)
            seconds, rows = json.loads(reply.readline())
            took_s[side] += seconds
            vectors[side].extend(rows)
    here, beside = sum(len(text.encode()) for text in sample) / 1000 / took_s
    return f"{here:.0f} | {beside:.0f} | {here / beside:.2f} | {np.prod(vectors, axis=0).sum(axis=1).min():.4f}"


def _through_workers(beside: Path, kinds: Kinds, turns: int) -> None:
    with ExitStack() as stack:
        servers = []
        for checkout in (HERE, beside):
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="lore-benchmark-", dir="/tmp"))
            server = Server(checkout, LORE_HOME=home, PYTHONPATH=str(checkout), ORT_DISABLE_TELEMETRY="1")
            servers.append(stack.enter_context(server))
            _index(server, "first", [Draft(ROOT, "first", "This one has the worker load its model.")])
        for number, (kind, drafts) in enumerate(kinds.items()):
            sums = np.zeros((2, 3))
            for turn, batch in enumerate(_turns(drafts, WORKER_BYTES, turns)):
                for side in _in_turn(turn + number):
                    sums[side] += _index(servers[side], f"kind_{number}_{turn}", batch)
            (here, other), (here_busy, other_busy) = sums[:, 0] / sums[:, 1], sums[:, 0] / sums[:, 2]
            ratio, processor_ratio = here / other, here_busy / other_busy
            click.echo(f"| {kind} | {here:.1f} | {other:.1f} | {ratio:.2f} | {processor_ratio:.2f} |")


def _index(server: Server, title: str, drafts: Sequence[Draft]) -> tuple[float, float, float]:
    """Writes while the worker is held. Returns the kB written, the time to empty the queue, and processor time."""
    agent, parent = server.agent(), ROOT.child(title)
    worker = next(process for process in server.processes() if role_of(process) == "Worker")
    home = Home(Path(server.environment["LORE_HOME"]), Path())
    worker.suspend()
    try:
        agent.create(parent, Draft(ROOT, title, "One turn."))
        kb = sum(_write(agent, parent.child(f"n{number:03}"), draft) for number, draft in enumerate(drafts)) / 1000
    finally:
        worker.resume()
    with psycopg.connect(home.database_url, autocommit=True) as database:
        started, used_s = time.perf_counter(), server.processor_s()
        while database.execute("select from memories_stale limit 1").rowcount:
            time.sleep(0.02)
        took = kb, time.perf_counter() - started, server.processor_s() - used_s
    wait_for_quiet(server)  # the jobs that follow a write must not run in the other's turn
    return took


def _write(agent: Agent, uri: Uri, draft: Draft) -> int:
    """The bytes written. Two commits may differ on what looks like a credential."""
    try:
        agent.create(uri, draft)
    except BadReply as refusal:
        if "holds a credential" not in str(refusal):
            raise
        return 0
    return _size(draft)
