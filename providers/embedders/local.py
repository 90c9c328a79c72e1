"""A model that runs in this process, in int8, on ONNX Runtime."""

import errno
import hashlib
import json
import os
import re
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from filelock import FileLock

from providers.embedders.base import EmbedderError, EmbedderTimeout, Role, Vectors, unit
from providers.embedders.prepared import PREPARED_FORMAT, PROBE_WIDTH
from providers.troubles import Trouble

CACHED_TOKENS = 8192
CANNOT_WRITE = (errno.ENOSPC, errno.EACCES, errno.EROFS)
KNOWN_TEXT, KNOWN_VECTOR = "A quick red fox asks whether the nightly backup ran. 备份完成了吗", "known.npy"
POOLING_GRAPH = "pooling.onnx"
MIN_KNOWN_COSINE = 0.9  # int8 arithmetic gives over 0.99 with the default model, and a faulty runtime about 0.5

_loader = ThreadPoolExecutor(1, "model-loader")
_encoders: "weakref.WeakKeyDictionary[LocalEmbedder, Future[Encoder]]" = weakref.WeakKeyDictionary()


class Encoder:
    def __init__(self, folder: Path, session: Any) -> None:
        description = json.loads((folder / "description.json").read_text())
        self._prefixes: dict[str, str] = description["prefixes"]
        self.first_token_pooling: bool = description["first_token_pooling"]
        self._tokens = _token_table(folder / "tokens.npy")
        self._positions = np.load(folder / "positions.npy")[: description["max_tokens"]]
        self._tokenize = _tokenizer(folder)
        self._session = session

    def encode(self, text: str, role: Role) -> Vectors:
        """One text a pass: quantization scales by the whole input, so in a batch its neighbours would change it."""
        *ids, closing = self._tokenize(self._prefixes[role.value] + text)
        ids = [*ids[: len(self._positions) - 1], closing]
        inputs = {"tokens": self._tokens(ids)[None], "positions": self._positions[None, : len(ids)]}
        states = self._session.run(None, inputs)[0][0]
        vector: Vectors = states[0] if self.first_token_pooling else states.mean(axis=0)
        return vector


def _checked_encoder(folder: Path) -> Encoder:
    """Checked at each start, since the folder may outlive the runtime, or be copied to another machine."""
    ones = np.ones((1, 1, PROBE_WIDTH), np.float32)
    overflows = abs(_session(folder / "probe.onnx").run(None, {"ones": ones})[0].item() - PROBE_WIDTH) > 1
    encoder = Encoder(folder, _session(folder / POOLING_GRAPH, avoid_overflow=overflows))
    if not unit(encoder.encode(KNOWN_TEXT, Role.PROMPT)) @ np.load(folder / KNOWN_VECTOR) >= MIN_KNOWN_COSINE:
        raise EmbedderError(Trouble.MISCOMPUTED.told(folder=folder))
    return encoder


def _complete(folder: Path) -> None:
    """The last steps of preparing. They need only the folder, so they complete one from an older version offline."""
    from providers.embedders.graph import for_pooling, in_floats, with_zero_points  # heavy, and needed once

    graph, draft = folder / "encoder.onnx", folder / "draft.npy"  # other processes may be reading
    draft.write_bytes(with_zero_points(graph))
    draft.replace(graph)
    reference = Encoder(folder, _session(in_floats(graph)))
    np.save(draft, unit(reference.encode(KNOWN_TEXT, Role.PROMPT)))
    draft.replace(folder / KNOWN_VECTOR)
    draft.write_bytes(for_pooling(graph, reference.first_token_pooling))
    draft.replace(folder / POOLING_GRAPH)


def _token_table(file: Path) -> Callable[[Sequence[int]], Vectors]:
    """Rows are read as needed. Mapped into memory, the pages around each one would stay: 170 MB within an hour."""
    table, stream = np.load(file, mmap_mode="r"), file.open("rb", buffering=0)
    start, size, dtype = table.offset, table.strides[0], table.dtype

    @lru_cache(maxsize=CACHED_TOKENS)
    def row(token: int) -> bytes:
        return os.pread(stream.fileno(), size, start + token * size)

    weakref.finalize(row, stream.close)
    return lambda ids: np.frombuffer(b"".join(map(row, ids)), dtype).reshape(len(ids), -1).astype(np.float32)


def _session(graph: Path | bytes, *, avoid_overflow: bool = False) -> Any:
    # Else the import alone gives this machine an identifier, and starts reporting to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # requests run side by side instead
    # Only where it is needed: it also slows some processors that have no such fault, by half.
    options.add_session_config_entry("session.x64quantprecision", str(int(avoid_overflow)))
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def _tokenizer(folder: Path) -> Callable[[str], list[int]]:
    if (folder / "tokenizer.json").exists():
        from tokenizers import Tokenizer

        compiled = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        return lambda text: list(compiled.encode(text, padding=None, truncation=None).ids)

    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=str(folder / "sentencepiece.bpe.model"))
    # XLM-R shifts SentencePiece's ids by one, and has <s> at 0, </s> at 2 and <unk> at 3.
    return lambda text: [0, *(piece + 1 if piece else 3 for piece in pieces.encode(text)), 2]


def unload_models() -> None:
    """Whoever is embedding carries on, and the next text loads its model again."""
    _encoders.clear()


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self._model = model
        name = re.sub(r"[^\w.-]+", "-", model)[-60:].strip("-.")
        digest = hashlib.sha256(f"{PREPARED_FORMAT} {model}".encode()).hexdigest()[:8]
        self._folder: Path = settings.MODELS_DIR / f"{name}-{digest}"

    @property
    def is_prepared(self) -> bool:
        return (self._folder / POOLING_GRAPH).exists()

    def prepare(self) -> None:
        if not self.is_prepared:
            self._fetch()
        self._loaded(None)

    def _fetch(self) -> None:
        from providers.embedders.checkpoints import prepare_model  # heavy, and needed once

        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self._folder}.lock"):
                if not self._folder.exists():
                    prepare_model(self._model, self._model.startswith(("/", "~")), self._folder)
                if not self.is_prepared:
                    with self._read_failures():
                        _complete(self._folder)
        except OSError as error:
            raise EmbedderError(Trouble.CANNOT_STORE.told(quote=error)) from error

    def embed(self, texts: Sequence[str], role: Role, timeout_s: float | None = None) -> Vectors:
        started = time.monotonic()
        encoder, vectors = self._loaded(timeout_s), []
        for text in texts:
            if timeout_s is not None and time.monotonic() - started > timeout_s:
                raise EmbedderTimeout(Trouble.OVERLOADED.told())
            vectors.append(encoder.encode(text, role))
        return unit(np.array(vectors))

    def _loaded(self, timeout_s: float | None) -> Encoder:
        if (encoder := _encoders.get(self)) is None:
            if not self.is_prepared:
                raise EmbedderError(Trouble.NOT_DOWNLOADED.told(model=self._model))
            # On another thread, so that a prompt can stop waiting.
            encoder = _encoders[self] = _loader.submit(self._load)
        try:
            return encoder.result(timeout_s)
        except TimeoutError:
            raise EmbedderTimeout(Trouble.LOADING.told()) from None
        except EmbedderError:
            _encoders.pop(self, None)
            raise

    def _load(self) -> Encoder:
        with self._read_failures():
            return _checked_encoder(self._folder)

    @contextmanager
    def _read_failures(self) -> Iterator[None]:
        try:
            yield
        except EmbedderError:
            raise
        except Exception as error:  # four libraries read these files, and each has exceptions of its own
            if isinstance(error, OSError) and error.errno in CANNOT_WRITE:
                raise EmbedderError(Trouble.CANNOT_STORE.told(quote=error)) from error
            raise EmbedderError(Trouble.DAMAGED.told(folder=self._folder, quote=error)) from error
