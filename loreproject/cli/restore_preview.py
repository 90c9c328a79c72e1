"""What `lore restore` and `lore migrate` say before they write."""

import click

from backups.restoring import Preview

dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Do not ask for confirmation. Without a terminal, it never asks."
)


def print_preview(preview: Preview) -> None:
    click.echo(f"Memories in the file: {preview.memories:,}. Memories here now: {preview.memories_now:,}.")
    for line in ([change.text for change in preview.settings] or ["No settings will change."]) + preview.notes:
        click.echo(f"- {line}")
