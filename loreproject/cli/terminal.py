"""Output that several `lore` commands share."""

import time

from rich.console import Console
from rich.progress import Progress

from memories.index.status import IndexStatus, index_status

STALLED_AFTER_S = 60

# No markup: memories and errors are the user's text, and may hold square brackets.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def wait_for_index() -> bool:
    """Show progress until the index is current, or say why waiting would not help. Returns whether it is current."""
    status, moved_at = index_status(), time.monotonic()
    total = status.pending
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Indexing", total=total)
        while status.pending > status.failed and not _cause(status) and time.monotonic() - moved_at < STALLED_AFTER_S:
            time.sleep(0.2)
            before, status = status.pending, index_status()
            if status.pending != before:
                moved_at = time.monotonic()
            progress.update(task, completed=total - status.pending)
    if status.pending or _cause(status):
        console.print(f"The index is not current yet. {_cause(status) or '`lore doctor` gives the cause.'}")
        return False
    return True


def _cause(status: IndexStatus) -> str | None:
    return status.error or (status.refill.error if status.refill else None)
