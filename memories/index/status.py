"""How the index is doing, for health, `lore status` and the agents' `lore_status`.

The counts are of everyone's memories, since one queue serves them all. Only those in sight are named.
"""

from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from memories.index.models import Space, Stale
from memories.index.postings import outdated_postings
from memories.index.spaces import live_spaces, refusals_in
from memories.models import Node
from providers.troubles import Trouble

MAX_FAILURES_LISTED = 10


@dataclass(frozen=True)
class Failure:
    uri: str
    error: str


@dataclass(frozen=True)
class Refill:
    """A model change or a rebuild that is under way."""

    model: str
    done: int
    total: int
    seconds_left: int | None
    error: str | None


@dataclass(frozen=True)
class IndexStatus:
    memories: int
    pending: int
    provider: str | None
    model: str | None
    dimension: int | None
    error: str | None  # why recall has only keywords
    failed: int
    failures: list[Failure]
    refill: Refill | None


def embedder_trouble(serving: Space | None) -> str:
    return serving.trouble if serving else Trouble.NO_MODEL.told()


def index_status() -> IndexStatus:
    serving, filling = live_spaces()
    total = Node.everyones.count()
    # A new model that fails leaves the old one serving everything, so its backlog does not count.
    refill = _refill(filling, total) if filling else None
    awaited = filling if refill and not refill.error else None
    stale = Stale.objects.filter(Q(space=serving) | Q(space=awaited, error="")).values("node")
    pending = stale.union(outdated_postings().values("node")).count() if serving else total
    failed = Stale.objects.filter(space=serving).exclude(error="")
    named = failed.filter(node__in=Node.objects.all()).select_related("node")[:MAX_FAILURES_LISTED]
    return IndexStatus(
        memories=total,
        pending=max(pending, 1) if total and awaited else pending,  # until the switch itself
        provider=serving.config.provider if serving else None,
        model=serving.config.model if serving else None,
        dimension=serving.dimension if serving else None,
        error=embedder_trouble(serving) or None,
        failed=failed.count(),
        failures=[Failure(str(mark.node), mark.error) for mark in named],
        refill=refill,
    )


def _refill(space: Space, total: int) -> Refill:
    left = Stale.objects.filter(space=space).count()
    done = max(total - left, 0)
    elapsed_s = (timezone.now() - space.state_since).total_seconds()
    error = space.error or refusals_in(space)
    seconds_left = round(elapsed_s * left / done) if done and elapsed_s >= 0 and not error else None
    return Refill(space.config.model, done, total, seconds_left, error or None)
