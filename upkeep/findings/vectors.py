"""The stored vectors. A survey never calls the embedder, so it costs nothing at an endpoint and works in an outage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from common.db.sql import fetch
from memories.index.calibration import Calibration, calibration_of
from memories.index.halfvec import unpack_halfvecs
from memories.index.models import Space
from memories.index.views import ViewKind
from providers.embedders.base import Vectors

MAX_PASSAGES = 40

VIEWS = """
select node.id, hubness, halfvec_send(vector), digest from unnest(%s::bigint[]) node (id), lateral (
    select hubness, vector, digest from memories_viewvector
    where node_id = node.id and space_id = %s and kind = %s order by id limit %s
) views
"""


class Views(NamedTuple):
    """Those of one kind that one memory has."""

    vectors: Vectors
    hubness: float  # of the first
    digests: Sequence[int]  # of their texts; after an edit, the vectors are not in the content's order


@dataclass(frozen=True)
class StoredVectors:
    space: Space | None  # an open one, or None when there are only words

    @property
    def calibration(self) -> Calibration:
        assert self.space, "only vectors are calibrated"
        return calibration_of(self.space)

    def gists(self, ids: Sequence[int]) -> tuple[list[int], Vectors]:
        rows = self._rows(ids, ViewKind.GIST, 1)
        return [row[0] for row in rows], unpack_halfvecs([row[2] for row in rows])

    def views(self, ids: Sequence[int], kind: ViewKind) -> dict[int, Views]:
        by_node = defaultdict(list)
        for row in self._rows(ids, kind, MAX_PASSAGES):
            by_node[row[0]].append(row)
        return {
            node_id: Views(unpack_halfvecs([row[2] for row in rows]), rows[0][1], [row[3] for row in rows])
            for node_id, rows in by_node.items()
        }

    def _rows(self, ids: Sequence[int], kind: ViewKind, limit: int) -> list[tuple[int, float, bytes, int]]:
        return fetch(VIEWS, [list(ids), self.space.pk, kind.value, limit]) if self.space else []
