from pathlib import Path

import click

from loreproject.cli.counts import memories
from memories.transfer.exporting import export_folder


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export(folder: Path) -> None:
    """Write every memory as a Markdown file that `lore import` reads back."""
    count = export_folder(folder)
    click.echo(f"Wrote {memories(count)} to {click.format_filename(folder)}.")
