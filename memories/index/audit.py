"""Checking, once in each worker, that the stored vectors of a local model are those that it gives now.

A faulty runtime may have made them all, or only those of the time for which it was installed.
"""

from collections.abc import Iterator
from uuid import UUID

import numpy as np
from django.db.models import Max, Min

from memories.index.models import Space, ViewVector
from memories.index.space_embedding import check_agreement, embed_in, probe
from memories.index.views import views_by_node
from providers.embedders.base import LOCAL, Role

SAMPLED_VECTORS = 32

_passed: set[UUID] = set()


def awaits_audit(space: Space) -> bool:
    return space.config.provider == LOCAL and space.uuid not in _passed


def audit(space: Space) -> None:
    """Raises ModelSwapped."""
    probe(space)
    for row in _sample(space):
        for view in views_by_node([row.node])[row.node_id]:
            if (view.kind, view.digest) == (row.kind, row.digest):
                check_agreement(space, embed_in(space, [view.text], Role.MEMORY)[0], np.array(row.vector))
    _passed.add(space.uuid)


def _sample(space: Space) -> Iterator[ViewVector]:
    """Spread evenly from the oldest to the newest."""
    stored = ViewVector.objects.filter(space=space).select_related("node").order_by("pk")
    first, last = stored.aggregate(Min("pk"), Max("pk")).values()
    if first is not None:
        for pk in set(np.linspace(first, last, SAMPLED_VECTORS, dtype=int).tolist()):
            yield from stored.filter(pk__gte=pk)[:1]
