"""Any server with OpenAI's `/v1/embeddings`."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from common.batches import batches
from providers.embedders.base import (
    EmbedderConfig,
    EmbedderError,
    EmbedderTimeout,
    InputRefused,
    Role,
    Vectors,
    check_still_wanted,
    unit,
)
from providers.endpoints import TOO_LONG, Endpoint, EndpointError, EndpointTimeout, without_reply
from providers.troubles import Trouble

BACKGROUND_TIMEOUT_S = 30
MAX_RATE_LIMIT_WAITS = 5
MAX_RATE_LIMIT_WAIT_S = 65
MAX_DIMENSIONS = 16_000  # what pgvector stores
# llama.cpp and Ollama answer 500 to an input that is too long.
ABOUT_THE_INPUT = (400, 413, 422, 500)
MIN_CUT_CHARS = 40


class EndpointEmbedder:
    def __init__(self, config: EmbedderConfig) -> None:
        self._config = config
        self._endpoint = Endpoint(config.base_url, config.api_key)
        self._batch_size = config.batch_size
        self._names_format = False  # some endpoints refuse `encoding_format`, and others demand it
        self._rate_limit: tuple[float, str] = (0, "")  # until when, and what other callers are told

    def prepare(self) -> None:
        """The endpoint holds the model."""

    def embed(self, texts: Sequence[str], role: Role, timeout_s: float | None = None) -> Vectors:
        deadline = None if timeout_s is None else time.monotonic() + timeout_s
        prefix = self._config.query_prefix if role == Role.PROMPT else self._config.passage_prefix
        prefixed = batches([prefix + text for text in texts], self._batch_size)
        return unit(_joined([self._fitting(batch, deadline) for batch in prefixed]))

    def _fitting(self, texts: Sequence[str], deadline: float | None) -> Vectors:
        """Split a refused batch, and shorten a text that is too long, until the endpoint takes it."""
        try:
            return self._in_either_format(texts, deadline)
        except InputRefused as refusal:
            if len(texts) > 1:
                half = len(texts) // 2
                return _joined([self._fitting(texts[:half], deadline), self._fitting(texts[half:], deadline)])
            if TOO_LONG.search(str(refusal)) and len(texts[0]) > MIN_CUT_CHARS:
                return self._fitting([texts[0][: len(texts[0]) * 2 // 3]], deadline)
            raise

    def _in_either_format(self, texts: Sequence[str], deadline: float | None) -> Vectors:
        names_format = self._names_format
        try:
            return self._request(texts, names_format, deadline)
        except InputRefused as refusal:
            if len(texts) > 1:
                raise
            try:
                vectors = self._request(texts, not names_format, deadline)
            except InputRefused:
                raise refusal from None
            self._names_format = not names_format
            return vectors

    def _request(self, texts: Sequence[str], names_format: bool, deadline: float | None) -> Vectors:
        body: dict[str, Any] = {"model": self._config.model, "input": list(texts)}
        if self._config.dimensions:
            body["dimensions"] = self._config.dimensions
        if names_format:
            body["encoding_format"] = "float"
        try:
            reply = self._post(body, deadline)
        except EndpointTimeout as error:
            if deadline is None:  # a model on a slow processor may manage fewer at once
                self._batch_size = max(1, self._batch_size // 2)
            raise EmbedderTimeout(str(error)) from error
        except EndpointError as error:
            raise (InputRefused if error.status in ABOUT_THE_INPUT else EmbedderError)(str(error)) from error
        self._batch_size = min(self._batch_size + 1, self._config.batch_size)
        return self._vectors(reply, len(texts))

    def _post(self, body: dict[str, Any], deadline: float | None) -> Any:
        waits = 0
        while True:
            until, message = self._rate_limit
            if (wait_s := until - time.monotonic()) > 0:
                if deadline is not None or wait_s > MAX_RATE_LIMIT_WAIT_S:
                    raise EmbedderError(message)
                time.sleep(wait_s)
            check_still_wanted()
            try:
                timeout_s = BACKGROUND_TIMEOUT_S if deadline is None else deadline - time.monotonic()
                return self._endpoint.post("embeddings", body, timeout_s)
            except EndpointError as error:
                if error.status == 429:
                    self._rate_limit = (time.monotonic() + error.retry_after_s, without_reply(str(error)))
                if error.status != 429 or waits == MAX_RATE_LIMIT_WAITS:
                    raise
                waits += 1

    def _vectors(self, reply: Any, wanted: int) -> Vectors:
        url = self._config.base_url
        try:
            by_index = {row.get("index", position): row["embedding"] for position, row in enumerate(reply["data"])}
            if len(reply["data"]) != wanted or by_index.keys() != set(range(wanted)):
                raise InputRefused(Trouble.TOO_FEW_VECTORS.told(url=url, count=len(by_index), wanted=wanted))
            vectors = np.array([by_index[index] for index in range(wanted)], np.float32)
        except (TypeError, KeyError, ValueError, AttributeError, OverflowError):
            raise InputRefused(Trouble.NO_VECTORS.told(url=url)) from None
        if vectors.ndim != 2 or not 0 < vectors.shape[1] <= MAX_DIMENSIONS:
            raise EmbedderError(Trouble.NOT_POOLED.told(url=url, limit=f"{MAX_DIMENSIONS:,}"))
        lengths = np.linalg.norm(vectors, axis=1)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise InputRefused(Trouble.EMPTY_VECTOR.told(url=url))
        return vectors


def _joined(batches: list[Vectors]) -> Vectors:
    if len({batch.shape[1] for batch in batches}) > 1:
        raise EmbedderError(Trouble.MIXED_SIZES.told())
    return np.concatenate(batches)
