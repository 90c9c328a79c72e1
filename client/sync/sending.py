"""What differs between a repository's docs and the server's copy, as a run of requests."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from client.api import as_json
from common.batches import batches, batches_by_size
from common.digests import digest
from common.docs import Section

BATCH_BYTES = 400_000  # the server holds other writers up for about a second over this much
NAMES_PER_REQUEST = 500

Body = dict[str, Any]


class Difference(NamedTuple):
    changed: list[Body]
    new: list[Body]
    removed: list[str]

    def requests(self, stamp: str) -> list[Body]:
        """Removals come last, and changed files first: a section may have left one of those for a new file."""
        packed = batches_by_size([*self.changed, *self.new], lambda file: len(as_json(file)), BATCH_BYTES)
        requests: list[Body] = [{"files": files, "leaving": self._leaving_for(files)} for files in packed]
        requests += [{"removed": paths} for paths in batches(self.removed, NAMES_PER_REQUEST)]
        *earlier, last = requests or [{}]
        return [*earlier, last | {"stamp": stamp}]

    def _leaving_for(self, files: Sequence[Body]) -> list[str]:
        """Where a whole folder was renamed, the files of the same name come first."""
        names = {posixpath.basename(file["path"]) for file in files}
        return sorted(self.removed, key=lambda path: posixpath.basename(path) not in names)[:NAMES_PER_REQUEST]


def file_body(path: str, sections: Sequence[Section]) -> Body:
    fields = [{name: value for name, value in each._asdict().items() if name != "file"} for each in sections]
    return {"path": path, "digest": digest(fields)[:32], "sections": fields}


def difference(files: Mapping[str, Sequence[Section]], digests: Mapping[str, str]) -> Difference:
    bodies = [file_body(path, sections) for path, sections in files.items()]
    return Difference(
        [body for body in bodies if digests.get(body["path"], body["digest"]) != body["digest"]],
        [body for body in bodies if body["path"] not in digests],
        sorted(digests.keys() - files.keys()),
    )
