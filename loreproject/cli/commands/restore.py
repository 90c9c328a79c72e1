import shlex
from pathlib import Path

import click

from backups.reading import read_file
from backups.restoring import preview_restore, restore_backup
from loreproject.cli.asking import can_ask
from loreproject.cli.counts import counted, memories
from loreproject.cli.restore_preview import dry_run_option, print_preview, yes_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@dry_run_option
@yes_option
def restore(file: Path, dry_run: bool, yes: bool) -> None:
    """Replace the memories, their history and the settings with a backup's. The current state is backed up first."""
    backup = read_file(file)
    print_preview(preview := preview_restore(backup))
    if dry_run:
        click.echo("Nothing was written.")
        return
    if not yes and can_ask():
        click.confirm("Replace the memories that are here?", abort=True)
    restored = restore_backup(backup, preview.seal)
    click.echo(f"Restored {memories(restored.memories)} and {counted(restored.changes, 'change')} of history.")
    for note in restored.notes:
        if note not in preview.notes:
            click.echo(f"- {note}")
    click.echo("They are found by keyword now, and by meaning as the worker embeds them; see `lore status`.")
    click.echo(f"To go back: lore restore {shlex.quote(str(restored.previous.path))}")
