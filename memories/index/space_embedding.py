"""Embedding text for one space, and sparing prompts the wait for an embedder that keeps failing."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from django.utils.translation import gettext as _

from common.errors import ConnectionTestFailed
from common.jobs import Cue, announce
from memories.index.calibration import background_prompts, calibration_of
from memories.index.models import Space
from memories.index.spaces import SERVING_SPACE
from providers.embedders.base import LOCAL, EmbedderError, EmbedderTimeout, InputRefused, Role, Vectors
from providers.embedders.factory import embedder_for
from providers.embedders.settings import EMBEDDING, embedder_config
from providers.endpoints import without_reply
from providers.troubles import Trouble
from settings_app.declarations import Values

PROBE_TEXT = "Is the embedder working?"
PROBE_TIMEOUT_S = 10
FAILURES_BEFORE_SKIPPING = 2
# The worker probes a failing embedder, and clears its error within seconds. This is for when the worker is down too.
SKIP_FOR_S = 30
VERIFY_EVERY_S = 30
SAME_MODEL_COSINE = 0.9  # quantization and batching move a vector far less
SAME_LOCAL_COSINE = 0.95  # with the default model, rounding gives 0.98 or more, and a faulty runtime 0.4 to 0.6
MORE_PATIENT = 1.25  # a caller with this much more time than the last may have better luck


class ModelSwapped(EmbedderError):
    pass


@dataclass
class Streak:
    failures: int = 0
    last_at: float = 0
    verify_at: float = 0


_streaks: dict[UUID, Streak] = defaultdict(Streak)
AskVectors = dict[tuple[UUID, str], Vectors]  # by space and text
_remembered: ContextVar[AskVectors | None] = ContextVar("remembered", default=None)
_only_remembered: ContextVar[bool] = ContextVar("only_remembered", default=False)


def embed_in(space: Space, texts: Sequence[str], role: Role, timeout_s: float | None = None) -> Vectors:
    vectors = embedder_for(space.config).embed(texts, role, timeout_s)
    if vectors.shape[1] != space.dimension:
        raise ModelSwapped(
            Trouble.OTHER_SIZE.told(model=space.config.model, count=vectors.shape[1], held=space.dimension)
        )
    return vectors


def probe(space: Space, timeout_s: float = PROBE_TIMEOUT_S) -> None:
    try:
        _embed_with_canary(space, [], timeout_s)
    except InputRefused as refusal:
        raise EmbedderError(str(refusal)) from refusal


@contextmanager
def remembering_prompts(known: AskVectors | None = None) -> Iterator[None]:
    """Inside, and on this thread, an ask is embedded once: for running the same prompts before and after a change."""
    outer = _remembered.get() if known is None else known
    token = _remembered.set({} if outer is None else outer)
    try:
        yield
    finally:
        _remembered.reset(token)


@contextmanager
def only_remembered_prompts() -> Iterator[None]:
    """For when others wait for us: inside, an ask that was not embedded beforehand has only its keywords."""
    token = _only_remembered.set(True)
    try:
        with remembering_prompts():
            yield
    finally:
        _only_remembered.reset(token)


def embed_prompt(space: Space, asks: Sequence[str], timeout_s: float) -> Vectors:
    if (known := _remembered.get()) is None:
        return _embed_asks(space, asks, timeout_s)
    if new := [ask for ask in asks if (space.uuid, ask) not in known]:
        if _only_remembered.get():
            raise EmbedderError(_("The prompt could not be embedded before the trial."))
        known.update(zip(((space.uuid, ask) for ask in new), _embed_asks(space, new, timeout_s), strict=True))
    return np.array([known[space.uuid, ask] for ask in asks])


def _embed_asks(space: Space, asks: Sequence[str], timeout_s: float) -> Vectors:
    streak = _streaks[space.uuid]
    keeps_failing = streak.failures >= FAILURES_BEFORE_SKIPPING and time.monotonic() < streak.last_at + SKIP_FOR_S
    if keeps_failing and space.too_slow_for_s and timeout_s < MORE_PATIENT * space.too_slow_for_s:
        raise EmbedderError(space.trouble)  # no timeout, since this prompt has not waited
    if not space.dimension or (keeps_failing and space.error):
        raise EmbedderError(space.trouble)
    ends_at = time.monotonic() + timeout_s
    try:
        if space.error or time.monotonic() > streak.verify_at:
            vectors = _embed_with_canary(space, asks, timeout_s)
            # A local model cannot change while this process runs.
            streak.verify_at = math.inf if space.config.provider == LOCAL else time.monotonic() + VERIFY_EVERY_S
        else:
            vectors = embed_in(space, asks, Role.PROMPT, timeout_s)
    except EmbedderError as failure:
        # An endpoint's reply may repeat the prompt. The worker's probe, whose text is ours, reports what it says.
        error = type(failure)(without_reply(str(failure)))
        if isinstance(error, InputRefused) and not space.error and _answers(space, ends_at - time.monotonic()):
            raise error from None  # such as by a content filter: no reason to spare other prompts the embedder
        streak.failures, streak.last_at = streak.failures + 1, time.monotonic()
        if isinstance(error, EmbedderTimeout):
            _note(space, too_slow_for_s=max(timeout_s, space.too_slow_for_s or 0))
        elif not space.error:
            _note(space, error=str(error))
        raise error from None
    streak.failures = 0
    if space.too_slow_for_s:
        _note(space, too_slow_for_s=None)
    return vectors


def _note(space: Space, **trouble: object) -> None:
    """For health, and for the worker, which finds out when it is over."""
    Space.objects.filter(pk=space.pk).update(**trouble)
    announce(Cue.EMBEDDER_TROUBLE)
    SERVING_SPACE.outdate()


def _answers(space: Space, timeout_s: float) -> bool:
    try:
        probe(space, timeout_s)
    except EmbedderError:
        return False
    return True


def _embed_with_canary(space: Space, asks: Sequence[str], timeout_s: float) -> Vectors:
    """A server may be restarted with another model under the same name. A text that we know gives that away."""
    vectors = embed_in(space, [*asks, background_prompts()[0]], Role.PROMPT, timeout_s)
    check_agreement(space, vectors[-1], calibration_of(space).background[0])
    return vectors[:-1]


def check_agreement(space: Space, fresh: Vectors, stored: Vectors) -> None:
    """Both are of the same text."""
    is_local = space.config.provider == LOCAL
    if fresh @ stored < (SAME_LOCAL_COSINE if is_local else SAME_MODEL_COSINE):
        raise ModelSwapped((Trouble.WRONG_VECTORS if is_local else Trouble.OTHER_MODEL).told(model=space.config.model))


def try_embedder(values: Values) -> tuple[str, str]:
    config = embedder_config(values)
    embedder = embedder_for(config)
    try:
        embedder.prepare()
        started = time.perf_counter()
        dimension = embedder.embed([PROBE_TEXT], Role.PROMPT, PROBE_TIMEOUT_S).shape[1]
    except EmbedderError as error:
        raise ConnectionTestFailed(str(error)) from error
    if config.dimensions not in (0, dimension):
        raise ConnectionTestFailed(Trouble.IGNORES_DIMENSIONS.told(count=dimension))
    facts = {"count": dimension, "ms": round((time.perf_counter() - started) * 1000)}
    return config.model, _("%(count)s dimensions, in %(ms)s ms.") % facts


EMBEDDING.test = try_embedder
