"""Storing new vectors, if their nodes are still as they were. It runs for every few nodes, so it is plain SQL."""

from collections.abc import Collection, Sequence

import numpy as np
from django.db import connection, transaction
from pgvector import HalfVector

from common.db.sql import as_array, fetch
from common.jobs import Cue, announce
from memories.index.calibration import calibration_of
from memories.index.models import Space, Stale
from memories.index.views import View, ViewKind
from providers.embedders.base import Vectors

Embedded = tuple[int, View, Vectors]  # with the id of its node

# A node that a writer holds is skipped rather than awaited: it is about to be marked again, and we cannot deadlock.
HOLD = """
with node as materialized (
    select id, person_id from memories_node where id = any(%s::bigint[]) for no key update skip locked
)
select node_id, person_id, marked_at from node join memories_stale on node_id = node.id and space_id = %s
for update of memories_stale skip locked
"""
# A new gist replaces a short one. The commit does not wait for the disk: what a crash loses is still in the queue.
CLEAR = f"""
with rebuilt as (
    delete from memories_viewvector where space_id = %(space)s and node_id = any(%(rebuilt)s::bigint[])
), gisted as (
    delete from memories_viewvector
    where space_id = %(space)s and node_id = any(%(gisted)s::bigint[]) and kind = {ViewKind.GIST.value}
), rough as (
    update memories_stale set has_gist = true where id = any(%(rough)s::bigint[])
), done as (
    delete from memories_stale where id = any(%(done)s::bigint[])
)
select set_config('synchronous_commit', 'off', true)
"""
INSERT = """
insert into memories_viewvector (space_id, node_id, person_id, kind, digest, hubness, vector)
values (%s, %s, %s, %s, %s, %s, %s::halfvec) on conflict do nothing
"""


@transaction.atomic
def store_vectors(
    space: Space, marks: Sequence[Stale], embedded: Sequence[Embedded], rough: Collection[int] = ()
) -> int:
    held = fetch(HOLD, [as_array(mark.node_id for mark in marks), space.pk])
    people = {node_id: person for node_id, person, _ in held}
    marked_at = {node_id: at for node_id, _, at in held}
    current = {mark.node_id: mark for mark in marks if marked_at.get(mark.node_id) == mark.marked_at}
    embedded = [each for each in embedded if each[0] in current]
    ids = {
        "rebuilt": [node_id for node_id, mark in current.items() if mark.rebuild],
        "gisted": [node_id for node_id, view, _ in embedded if view.kind == ViewKind.GIST],
        "rough": [mark.pk for node_id, mark in current.items() if node_id in rough],
        "done": [mark.pk for node_id, mark in current.items() if node_id not in rough],
    }
    fetch(CLEAR, {"space": space.pk} | {name: as_array(values) for name, values in ids.items()})
    if embedded:
        hubnesses = calibration_of(space).hubnesses(np.array([vector for *_, vector in embedded]))
        rows = [
            (space.pk, node_id, people[node_id], view.kind.value, view.digest, hubness, HalfVector(vector))
            for (node_id, view, vector), hubness in zip(embedded, hubnesses, strict=True)
        ]
        with connection.cursor() as cursor:
            cursor.executemany(INSERT, rows)  # type: ignore[arg-type]
    announce(Cue.VECTORS)
    return len(current)
