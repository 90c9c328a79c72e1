import shlex
import sys
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import click

from backups.from_lore.download import download_export
from backups.from_lore.format import LoreBackup
from backups.from_lore.migration import migrate_from_lore
from backups.reading import read_file, read_stream
from backups.restoring import preview_restore
from loreproject.cli.asking import can_ask
from loreproject.cli.counts import counted, memories
from loreproject.cli.restore_preview import dry_run_option, print_preview, yes_option

LORE_PORT = 18901
NEXT_STEPS = """
To hand over the port, so that installed plugins carry on:
  1. Stop Lore (`docker compose stop` in its folder), and keep its data.
  2. Stop this server, and start it with: LORE_PORT={port} lore up
     If agents on other machines use it, set LORE_HOST=0.0.0.0 too.
To go back, stop this server and start Lore, which was only read. It lacks what is written here from now on.
To undo this migration here: lore restore {previous}"""


@click.command()
@click.option("--from", "source", required=True, metavar="URL|FILE", help="A running Lore, or its backup file.")
@click.option("--token", envvar="OLD_LORE_TOKEN", show_envvar=True, help="Lore's API_TOKEN. It will work here too.")
@click.option("--replace", is_flag=True, help="Replace the memories and history that are here, instead of adding.")
@dry_run_option
@yes_option
def migrate(source: str, token: str | None, replace: bool, dry_run: bool, yes: bool) -> None:
    """Bring over Lore's memories with their history. Those that are already here stay."""
    is_url = source.lower().startswith(("http://", "https://"))
    if token is None and sys.stdin.isatty():
        token = click.prompt("Lore's API_TOKEN (empty for none)", "", hide_input=True, show_default=False)
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise click.ClickException("The token has characters that are not allowed in a token. Paste it again.")
    backup = read_stream(BytesIO(download_export(source, token))) if is_url else read_file(Path(source))
    if not isinstance(backup, LoreBackup):
        raise click.ClickException("That is a backup of this kind of server, not of Lore. Use `lore restore FILE`.")

    print_preview(preview := preview_restore(backup, replace=replace))
    if dry_run:
        click.echo("Nothing was written.")
        return
    if (replace or preview.settings) and not yes and can_ask():
        click.confirm("Replace the memories that are here?" if replace else "Go ahead?", abort=True)
    done = migrate_from_lore(backup, token=token, replace=replace)
    if replace:
        click.echo("The memories that were here are replaced.")
    click.echo(
        f"Lore has {memories(done.in_lore)}: {done.brought:,} came over, with {counted(done.changes, 'change')} "
        f"of history, and {counted(done.already_here, 'was', 'were')} already here. The counts agree."
    )
    for note in done.notes:
        if note not in preview.notes:
            click.echo(f"- {note}")
    if not token:
        click.echo("- No token was given, and plugins need one. Run this again with --token, or run `lore connect`.")
    port = (urlsplit(source).port if is_url else None) or LORE_PORT
    click.echo(NEXT_STEPS.format(port=port, previous=shlex.quote(str(done.previous.path))))
