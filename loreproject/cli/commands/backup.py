from pathlib import Path

import click
from django.utils import timezone

from backups.folder import BackupKind, write_backup
from backups.services import back_up, backup_status


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--list", "listing", is_flag=True, help="List the backups instead, newest first.")
def backup(file: Path | None, listing: bool) -> None:
    """Back up the memories, their history and the settings, into `backup.directory` or a new FILE.

    FILE is plain JSON, or is compressed if its name ends in `.zst`.
    """
    if listing:
        status = backup_status()
        click.echo("\n".join(str(each.path) for each in status.files) or f"There is no backup in {status.directory}.")
    elif file is None:
        click.echo(back_up(BackupKind.MANUAL).path)
    elif file.exists():
        raise click.ClickException(f"{file} exists already. Choose another name.")
    else:
        try:
            write_backup(file, timezone.now())
        except OSError as error:
            raise click.ClickException(f"Cannot write {file}: {error.strerror}. Choose another place.") from error
        click.echo(file)
