"""What every embedding provider is and does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

LOCAL = "local"
ENDPOINT = "openai_compatible"
DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"


class EmbedderError(Exception):
    """The message gives the cause and the likely fix."""


class EmbedderTimeout(EmbedderError):
    pass


class InputRefused(EmbedderError):
    """The embedder answered, but not for these texts. Others may work."""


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


def unit(vectors: Vectors) -> Vectors:
    result: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return result
