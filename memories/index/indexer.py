"""The worker's job: embed what is stale, outside any transaction, and store what is still current."""

import logging
import os
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from django.db import connection, transaction
from django.utils import timezone

from common.batches import batches
from common.db.locks import Lock, lock_until_commit, try_lock
from memories.index.audit import audit, awaits_audit
from memories.index.calibration import background_prompts, pack_background
from memories.index.graphs import create_graphs, lacks_graphs
from memories.index.models import Space, Stale, ViewVector
from memories.index.queue import NODE_RETRY, due_marks
from memories.index.space_embedding import ModelSwapped, embed_in, probe
from memories.index.spaces import drop_space, is_live, replace_space, spaces, switch_to
from memories.index.storing import Embedded, store_vectors
from memories.index.views import ViewKind, short_gist, views_by_node
from memories.index.waiting import has_work, retry_delay
from providers.embedders.base import (
    LOCAL,
    EmbedderError,
    EmbedderTimeout,
    InputRefused,
    NoLongerWanted,
    Role,
    only_while,
)
from providers.embedders.factory import embedder_for
from providers.endpoints import without_reply

logger = logging.getLogger(__name__)

BATCH_NODES = 64
# A processor idles while the last shares of a batch are stored, so local ones are small.
LOCAL_SHARE_NODES, ENDPOINT_SHARE_NODES = 4, 32
MAX_THREADS = 4


def tend_space(space_id: int) -> None:
    """Do what the space needs until nothing is left, or its embedder fails. Safe to run twice."""
    with try_lock(Lock.SPACE, space_id) as alone:
        while alone and (space := spaces().filter(pk=space_id).first()) and has_work(space):
            if space.state == Space.State.RETIRED:
                drop_space(space)
                return
            try:
                with only_while(partial(is_live, space)):
                    if not _advance(space):
                        return
            except NoLongerWanted:
                continue
            except ModelSwapped as swap:
                logger.warning("%s", swap)
                replace_space(space)
            except EmbedderError as error:
                record_failure(space, error)


def open_space(space: Space) -> None:
    """Learn the model's dimension and its noise, which is all that recall needs to start using it."""
    embedder = embedder_for(space.config)
    embedder.prepare()
    background = embedder.embed(background_prompts(), Role.PROMPT)
    dimension = background.shape[1]
    Space.objects.filter(pk=space.pk).update(
        dimension=dimension, background=pack_background(background), error="", failures=0, state_since=timezone.now()
    )


def index_batch(space: Space) -> int:
    """Returns how many nodes it took from the queue."""
    due = due_marks(space).select_related("node")
    marks = list(due.filter(has_gist=False)[:BATCH_NODES])
    marks += due.filter(has_gist=True)[: BATCH_NODES - len(marks)]
    if marks and not _index(space, marks, rough=_in_a_hurry(space, marks)):
        with transaction.atomic():  # a writer holds them all: let it finish before embedding them again
            lock_until_commit(Lock.LIBRARY)
    return len(marks)


def _in_a_hurry(space: Space, marks: Sequence[Stale]) -> set[int]:
    """The nodes that get only a short gist for now, so that all of a sync can soon be found by meaning."""
    if len(marks) < BATCH_NODES or space.state != Space.State.SERVING:
        return set()
    return {mark.node_id for mark in marks if mark.node.is_followed and not (mark.has_gist or mark.rebuild)}


def record_failure(space: Space, error: EmbedderError) -> None:
    if str(error) != space.error:
        logger.warning("Indexing is held up: %s", error)
    retry_at = timezone.now() + retry_delay(space, space.failures)
    # Not if the owner has changed its key meanwhile, which may be the cure.
    unchanged = Space.objects.filter(pk=space.pk, embedder=space.embedder)
    if not isinstance(error, EmbedderTimeout):
        unchanged.update(too_slow_for_s=None)
    unchanged.update(error=str(error), failures=space.failures + 1, retry_at=retry_at)


def _advance(space: Space) -> bool:
    """Take one step, and return whether to go on."""
    if not space.dimension:
        open_space(space)
        return True
    embedder_for(space.config).prepare()  # the cache may have been emptied
    if awaits_audit(space):
        audit(space)
    taken = index_batch(space)
    _check_recovery(space)
    has_backlog = taken == BATCH_NODES
    if lacks_graphs(space, has_backlog=has_backlog):
        create_graphs(space, space.dimension)
    if space.state == Space.State.FILLING and not has_backlog:
        switch_to(space)
    return taken > 0


def _check_recovery(space: Space) -> None:
    stored = Space.objects.filter(pk=space.pk)
    if space.error:
        probe(space)
        stored.update(error="", failures=0)
    if space.too_slow_for_s:
        with suppress(EmbedderTimeout):  # too slow for a prompt may be fast enough for indexing
            probe(space, space.too_slow_for_s)
            stored.update(too_slow_for_s=None)


def _index(space: Space, marks: Sequence[Stale], rough: Collection[int] = ()) -> int:
    kept = [mark.node_id for mark in marks if not mark.rebuild]
    present = set(ViewVector.objects.filter(space=space, node__id__any=kept).values_list("node", "kind", "digest"))
    missing = {
        node_id: [view for view in views if (node_id, view.kind, view.digest) not in present]
        for node_id, views in views_by_node([mark.node for mark in marks]).items()
    }
    for node_id in rough:
        gists = (short_gist(view) for view in missing[node_id] if view.kind == ViewKind.GIST)
        missing[node_id] = [gist for gist in gists if (node_id, gist.kind, gist.digest) not in present]

    def embed(share: Sequence[Stale]) -> list[Embedded]:
        texts = list(dict.fromkeys(view.text for mark in share for view in missing[mark.node_id]))
        try:
            with only_while(partial(is_live, space)):
                vectors = dict(zip(texts, embed_in(space, texts, Role.MEMORY), strict=True)) if texts else {}
        finally:
            connection.close()  # this thread's own
        return [(mark.node_id, view, vectors[view.text]) for mark in share for view in missing[mark.node_id]]

    size, threads = _share_size_and_threads(space)
    shares = list(batches(marks, size))
    try:
        with ThreadPoolExecutor(threads, "embed") as pool:
            return sum(map(partial(store_vectors, space, rough=rough), shares, pool.map(embed, shares)))
    except InputRefused as refusal:
        probe(space)  # raises if it refuses everything, which is no fault of these nodes
        if len(marks) > 1:
            return sum(_index(space, [mark]) for mark in marks)
        unchanged = Stale.objects.filter(pk=marks[0].pk, marked_at=marks[0].marked_at)
        return unchanged.update(error=str(refusal), retry_at=timezone.now() + NODE_RETRY)
    except EmbedderError as error:
        if any(mark.node.person_id for mark in marks):  # everyone is shown the error, which may repeat the text
            raise type(error)(without_reply(str(error))) from None
        raise


def _share_size_and_threads(space: Space) -> tuple[int, int]:
    """A batch is embedded in shares, while PostgreSQL links those that are done into the graph."""
    if space.config.provider != LOCAL:
        return ENDPOINT_SHARE_NODES, 1
    # Nobody waits for a space that is being filled, so that leaves a processor to recall.
    processors = (os.cpu_count() or 1) - (space.state == Space.State.FILLING)
    return LOCAL_SHARE_NODES, min(max(processors, 1), MAX_THREADS)
