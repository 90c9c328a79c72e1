"""Times every console page on a large library, beside a baseline: the sign-in page.

    python benchmarks/console.py

Run it with the environment of a scratch `lore up`. The first run fills that server with 10,000 memories, 2,000 of them
under one parent, and 200,000 logged recalls from the last 30 days, and leaves them there.
"""

import os
import random
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import quote

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "loreproject.settings"
django.setup()

from django.contrib.auth.models import User
from django.test import Client

from analytics.models import LoggedRecall
from loreproject.stack.address import Address
from loreproject.terminal import wait_for_index
from memories.history import Author
from memories.models import Node
from memories.services import Draft, create_memories
from memories.uris import Uri
from recall.evaluation.labelled import read_library
from wire.sql import execute

MEMORIES, UNDER_ONE_PARENT, PER_PARENT, RECALLS = 10_000, 2_000, 200, 200_000
ROUNDS = 10
ROOT = Uri("bench", "")
LIBRARIES = [read_library(folder) for folder in sorted((Path(__file__).parent / "libraries" / "own").iterdir())]

FILL_LOG = """
with recall as (
    insert into analytics_loggedrecall
        (query_id, created_at, client_type, session_id, phase, prompt, projects, outcome, degraded, block, ranking,
         duration_ms)
    select gen_random_uuid(), now() - interval '29 days' * (1 - n::float8 / %(count)s),
        (array['claudecode', 'codex', 'hermes'])[1 + n %% 3], 's' || n / 20, 'prompt',
        (%(prompts)s::text[])[1 + n %% cardinality(%(prompts)s::text[])], '{}',
        case when n %% 2 = 0 then 'shown' else 'silent' end, '', repeat('x', 200), '[]', 5 + 10 * random()
    from generate_series(1, %(count)s::int) n returning query_id, created_at, client_type, outcome
), nodes as (select array_agg(uuid) as uuids from memories_node)
insert into analytics_shownline (recall_id, created_at, actor, client_type, node_uuid, uri, score, used_at)
select query_id, created_at, '', client_type, uuids[1 + floor(power(random(), 3) * cardinality(uuids))],
    'bench://wide', 0.8,
    case when random() < 0.3 then created_at end
from recall, nodes, generate_series(1, 2) where outcome = 'shown'
"""


def fill() -> None:
    rng, memories = random.Random(0), [memory for library in LIBRARIES for memory in library.memories or []]
    parents = ["wide", *(f"group_{number}" for number in range((MEMORIES - UNDER_ONE_PARENT) // PER_PARENT))]
    drafts = [Draft(ROOT, title) for title in parents]
    for number in range(MEMORIES - len(parents)):
        parent = "wide" if number < UNDER_ONE_PARENT else rng.choice(parents[1:])
        one, two = rng.sample(memories, 2)
        content = f"{one.content[:80]}\n\n{two.content[:80]}"
        drafts.append(Draft(ROOT.child(parent), f"note_{number}", content, one.disclosure, one.glossary))
    create_memories(drafts, Author("benchmark"))
    execute(FILL_LOG, {"count": RECALLS, "prompts": [case.query for case in LIBRARIES[0].cases]})
    wait_for_index()
    execute("vacuum analyze")


def pages() -> list[str]:
    node, entry = Node.objects.get(path="wide/note_1500"), LoggedRecall.objects.earliest("created_at")
    parent, run = Node.objects.get(path="wide"), f"/recall?prompt={quote(LIBRARIES[1].cases[0].query)}"
    return [
        "/sign-in",
        *("/recall", run, f"{run}&memory={node.uri}", f"/recall?query_id={entry.pk}"),
        *(
            "/panels/analytics?days=90",
            "/panels/analytics/memories?days=90",
            f"/panels/analytics/memories/{parent.uuid}",
        ),
        *(
            "/recall/log",
            "/recall/log?outcome=degraded",
            f"/recall/log?id={entry.session_id}",
            f"/recall/log?memory={node.uuid}",
        ),
        *(
            "/memories",
            f"/memories?uri={parent.uri}&page=30",
            f"/memories?uri={node.uri}",
            "/memories/search?q=bootloader",
        ),
        *(f"/memories/{node.uuid}/{action}" for action in ("edit", "move", "split")),
        *(f"/memories/{parent.uuid}/delete", f"/panels/history/{node.uuid}", f"/panels/index/{node.uuid}"),
        *(
            "/panels/memory-suggestions?memory=note_19",
            "/settings",
            "/panels/index",
            "/panels/agent-preview",
            "/setup",
            "/agents",
        ),
        *(f"/admin/{model}/" for model in ("memories/node", "memories/revision", "analytics/loggedrecall")),
    ]


def main() -> None:
    if not Node.objects.filter(domain=ROOT.domain).exists():
        fill()
    client, address = Client(), Address.from_environment().local
    user = User.objects.create_superuser(f"benchmark-{time.time():.0f}")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    headers = {"Cookie": client.cookies.output(attrs=[], header="", sep=";").strip()}
    connection = HTTPConnection(address.host, address.port)
    print(f"{'':52}{'p50 ms':>8}{'max ms':>8}")
    try:
        for page in pages():
            took_ms = []
            for _ in range(1 + ROUNDS):
                started = time.perf_counter()
                connection.request("GET", page, headers=headers)
                reply = connection.getresponse()
                reply.read()
                if reply.status != 200:
                    raise SystemExit(f"{page}: {reply.status}")
                took_ms.append((time.perf_counter() - started) * 1000)
            print(f"{page[:50]:52}{median(took_ms[1:]):8.0f}{max(took_ms[1:]):8.0f}", flush=True)
    finally:
        user.delete()


if __name__ == "__main__":
    main()
