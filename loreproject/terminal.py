"""Output that several `lore` commands share."""

import time

from rich.console import Console
from rich.progress import Progress

from memories.index.status import IndexStatus, index_status

STALLED_AFTER_S = 60

# No markup: memories and errors are the user's text, and may hold square brackets.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def wait_for_index() -> IndexStatus:
    """Show progress until the index is current, or until waiting would not help."""
    status, moved_at = index_status(), time.monotonic()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Indexing", total=status.pending)
        total = status.pending
        while status.pending > status.failed and not status.error and time.monotonic() - moved_at < STALLED_AFTER_S:
            time.sleep(0.2)
            before, status = status.pending, index_status()
            if status.pending != before:
                moved_at = time.monotonic()
            progress.update(task, completed=total - status.pending)
    if status.pending:
        cause = status.error or "`lore doctor` gives the cause."
        console.print(f"{status.pending} memories can be found only by keyword for now. {cause}")
    return status
