"""Large dictionaries that are only read. As `dict`s, the lexicon and jieba's words take 85 MB, and packed 25."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO
from zlib import crc32

BUCKETS = 2**14


class PackedTable:
    """A hash table whose buckets are runs of lines, so that an entry costs its bytes and no object."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        """Each is a key, a tab, a value and a line break, in UTF-8. Of several with one key, the last counts."""
        buckets = [bytearray(b"\n") for _ in range(BUCKETS)]
        for line in lines:
            buckets[crc32(line[: line.index(b"\t")]) % BUCKETS] += line
        self._buckets = list(map(bytes, buckets))

    def get(self, key: str) -> str | None:
        encoded = key.encode("utf-8", "surrogatepass")
        bucket = self._buckets[crc32(encoded) % BUCKETS]
        start = bucket.rfind(b"\n%b\t" % encoded)
        if start < 0 or "\n" in key:
            return None
        start += len(encoded) + 2
        return bucket[start : bucket.index(b"\n", start)].decode()


class Frequencies:
    """Stands in for jieba's `FREQ`: the count of each word, and 0 for what only begins one."""

    def __init__(self, dictionary: Iterable[bytes]) -> None:
        self.total = 0
        self._table = PackedTable(self._lines(dictionary))
        self.get = lru_cache(maxsize=4096)(self._count)  # jieba asks for each piece of a sentence three times

    def __contains__(self, word: str) -> bool:
        return self.get(word) is not None

    def __getitem__(self, word: str) -> int:
        if (count := self.get(word)) is None:
            raise KeyError(word)
        return count

    def _count(self, word: str) -> int | None:
        count = self._table.get(word)
        return None if count is None else int(count)

    def _lines(self, dictionary: Iterable[bytes]) -> Iterator[bytes]:
        words, last = bytearray(), ""
        for line in dictionary:
            encoded, count = line.split()[:2]
            self.total += int(count)
            words += b"%b\t%b\n" % (encoded, count)
            word = encoded.decode()
            for end in range(len(word) - 1, 0, -1):
                if last.startswith(word[:end]):  # the file is nearly in order, so this spares most repeats
                    break
                yield word[:end].encode() + b"\t0\n"
            last = word
        yield from BytesIO(words)  # last, since a word may also begin another
