"""What every embedding provider is and does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

LOCAL = "local"
ENDPOINT = "openai_compatible"
DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
# The score's weights were fitted to this commit of it.
DEFAULT_REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"

_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


class EmbedderError(Exception):
    """The message gives the cause and the likely fix."""


class EmbedderTimeout(EmbedderError):
    pass


class InputRefused(EmbedderError):
    """The embedder answered, but not for these texts. Others may work."""


class NoLongerWanted(Exception):
    pass


class Role(Enum):
    """Some models mark a question differently from the text that answers it."""

    PROMPT = "query"
    MEMORY = "passage"


@dataclass(frozen=True)
class EmbedderConfig:
    provider: str = LOCAL
    model: str = DEFAULT_MODEL
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    dimensions: int = 0
    batch_size: int = 32
    query_prefix: str = ""
    passage_prefix: str = ""

    @property
    def identity(self) -> tuple[object, ...]:
        """Vectors can be compared only if this is equal."""
        url = self.base_url.removesuffix("/v1")
        return self.provider, self.model, url, self.dimensions, self.query_prefix, self.passage_prefix


class Embedder(Protocol):
    def prepare(self) -> None:
        """Do whatever is slow and needed once, such as a download. Recall never calls this."""

    def embed(self, texts: Sequence[str], role: Role, timeout_s: float | None = None) -> Vectors:
        """One row of length 1 for each text, in order. With no timeout, it is as patient as a background job can be."""


@contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """Inside, and on this thread, it is asked before each request to an endpoint. One `embed` may make hundreds."""
    token = _is_wanted.set(is_wanted)
    try:
        yield
    finally:
        _is_wanted.reset(token)


def check_still_wanted() -> None:
    if not _is_wanted.get()():
        raise NoLongerWanted


def unit(vectors: Vectors) -> Vectors:
    result: Vectors = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-9)
    return result
