"""Backups on disk are Zstandard. Each revision repeats the one before, further back than gzip's window of 32 KB."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any, Final, Protocol

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SUFFIX = ".zst"
MAGIC = b"\x28\xb5\x2f\xfd"
CHUNK_BYTES = 128 * 1024
DAMAGE: Final = (zstd.ZstdError, EOFError)  # what unpacking raises for a file that is altered, and for one that is cut
OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.window_log: 23,  # 8 MB, which RFC 8878 asks every decoder to take
    zstd.CompressionParameter.enable_long_distance_matching: True,
    zstd.CompressionParameter.checksum_flag: True,
}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def write_packed(file: IO[bytes], pieces: Iterable[bytes]) -> None:
    compressor = zstd.ZstdCompressor(options=OPTIONS)
    file.writelines(map(compressor.compress, pieces))
    file.write(compressor.flush())


def unpacked(stream: Readable) -> Iterator[bytes]:
    """Goes by the first bytes and not by a name, so a plain file passes through."""
    file = io.BufferedReader(_Raw(stream))
    source = zstd.ZstdFile(file) if file.peek(len(MAGIC)).startswith(MAGIC) else file
    while chunk := source.read(CHUNK_BYTES):
        yield chunk


class _Raw(io.RawIOBase):
    """A request's body has only `read`."""

    def __init__(self, stream: Readable) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
