import shlex
from pathlib import Path

import click

from backups.reading import read_file
from backups.restoring import restore_backup


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def restore(file: Path) -> None:
    """Replace the memories, their history and the settings with a backup's. The present state is backed up first."""
    restored = restore_backup(read_file(file))
    click.echo(f"Restored {restored.memories:,} memories and {restored.changes:,} changes of history.")
    for note in restored.notes:
        click.echo(f"- {note}")
    click.echo("They are found by keyword now, and by meaning as the worker embeds them; see `lore status`.")
    click.echo(f"To go back: lore restore {shlex.quote(str(restored.previous.path))}")
