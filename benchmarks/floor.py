"""The least that a recall can cost on this stack: one Django view embeds, searches both indexes, and logs.

It reads the server's own tables with pgvector's default depth, and has no token, settings, evidence or score.
"""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, JsonResponse
from django.urls import path
from pgvector import HalfVector
from pgvector.psycopg import register_vector

from loreproject.serving.process import serve
from memories.index.words import terms
from providers.embedders.base import DEFAULT_MODEL, Role
from providers.embedders.local import LocalEmbedder

QUERY = """
with near as (
    select node_id from memories_viewvector where space_id = {space} and person_id is null
    order by vector::halfvec({dimension}) <#> %(vector)s limit 40
), worded as (
    select node_id from unnest(%(terms)s::text[]) as asked (term), lateral (
        select node_id, impact from memories_posting where term = asked.term order by impact desc limit 100
    ) postings group by node_id order by sum(impact) desc limit 15
)
select node_id, -(vector <#> %(vector)s) from (select * from near union select * from worded) found,
lateral (select vector from memories_viewvector where node_id = found.node_id and space_id = {space} offset 0) views
"""

urlpatterns: list[Any] = []


def application() -> Any:
    settings.ROOT_URLCONF, settings.MIDDLEWARE = __name__, []
    embedder = LocalEmbedder(DEFAULT_MODEL)
    database = psycopg.connect(settings.HOME.database_url, autocommit=True, prepare_threshold=0)
    register_vector(database)
    database.execute("set jit = off")
    database.execute("create temporary table log (prompt text, candidates jsonb)")
    ((space, dimension),) = database.execute("select id, dimension from memories_space where state = 'serving'")
    query = QUERY.format(space=space, dimension=dimension)

    def event(request: HttpRequest) -> JsonResponse:
        prompt = json.loads(request.body)["normalized"]["prompt"]
        asked = {"vector": HalfVector(embedder.embed([prompt], Role.PROMPT)[0]), "terms": list(set(terms(prompt)))}
        rows = database.execute(query, asked).fetchall()
        database.execute("insert into log values (%s, %s)", (prompt, json.dumps(rows[:12])))
        return JsonResponse({"best": max(cosine for _, cosine in rows)})

    urlpatterns.append(path("api/lifecycle/event", event))
    return get_wsgi_application()


@contextmanager
def running_floor(port: int) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-m", __name__, str(port)]) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


if __name__ == "__main__":
    serve("127.0.0.1", int(sys.argv[1]), application)
