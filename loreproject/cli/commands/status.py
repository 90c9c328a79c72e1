import click

from backups.services import backup_status
from loreproject.cli.counts import counted
from loreproject.stack.address import Address
from loreproject.stack.servers import answers
from memories.index.llm.writer import llm_status
from memories.index.status import Refill, index_status
from settings_app.services import current_settings


@click.command()
def status() -> None:
    """Show the server, the model, the index and the backups, and the cause if recall is degraded."""
    index, address = index_status(), Address.from_environment().local
    rows = [
        ("Server", f"http://{address}" if answers(address) else f"not answering at http://{address}"),
        ("Recall", f"keywords only. {index.error}" if index.error else "by meaning and by words"),
        ("Model", f"{index.model} ({index.provider}, {index.dimension or 'unknown'} dimensions)"),
        ("Memories", f"{index.memories:,}, of which {counted(index.pending, 'waits', 'wait')} to be embedded"),
        *(("Failed", f"{failure.uri}: {failure.error}") for failure in index.failures),
    ]
    if index.refill:
        rows.append(("Indexing", _progress(index.refill)))
    if llm := llm_status(current_settings()):
        calls = f"{llm.calls_today} of {counted(llm.calls_allowed, 'call')} today"
        rows.append(("View LLM", f"{calls}, {llm.waiting} waiting, {llm.failed} failed. {llm.error or ''}"))
    backups = backup_status()
    last = f"the last is from {backups.last.created_at:%Y-%m-%d %H:%M} UTC" if backups.last else "none yet"
    rows.append(("Backups", f"failing. {backups.error}" if backups.error else f"{last}, in {backups.directory}"))
    for label, text in rows:
        click.echo(f"{label:10}{text}")


def _progress(refill: Refill) -> str:
    left = "" if refill.seconds_left is None else f", about {refill.seconds_left} s left"
    stuck = f" It is stuck; `lore rebuild --cancel` goes back. {refill.error}" if refill.error else ""
    return f"{refill.model}: {refill.done} of {refill.total}{left}.{stuck}"
