"""Which of the saved backups hold a memory, for a purge."""

import re
from collections.abc import Sequence
from pathlib import Path
from uuid import UUID

from backups.compression import DAMAGE, unpacked
from backups.folder import backup_folder, files_in
from settings_app.services import current_settings

# Of a node or of a revision. Parsing each file would take seconds; inside a memory's text, quotes are escaped.
NODE_UUID = re.compile(rb'uuid":\s*"([0-9a-f-]{36})"')
OVERLAP_BYTES = 200  # since a match may lie across two chunks


def backups_holding(node_uuids: Sequence[UUID]) -> list[str]:
    sought = {str(node_uuid).encode() for node_uuid in node_uuids}
    return [file.filename for file in files_in(backup_folder(current_settings())) if _may_hold(file.path, sought)]


def _may_hold(path: Path, sought: set[bytes]) -> bool:
    try:
        with path.open("rb") as file:
            text = b""
            for chunk in unpacked(file):
                text = text[-OVERLAP_BYTES:] + chunk
                if not sought.isdisjoint(NODE_UUID.findall(text)):
                    return True
    except (OSError, *DAMAGE):
        return path.exists()
    return False
