import os

import click
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, OperationalError

from access.invitations import renew_invitation
from access.tokens import ensure_first_token
from loreproject.checkup import Level, check_redis
from loreproject.stack.folders import write_private
from memories.index.embedders.base import LOCAL, EmbedderError
from memories.index.indexer import open_space, record_failure
from memories.index.spaces import follow_settings, live_spaces
from upkeep.backups import back_up_before_migrations
from wire.errors import Conflict
from wire.locks import Lock, try_lock, wait_for_lock


@click.command(hidden=True)
def prepare() -> None:
    """Migrate the database, make the first token and prepare the model. `lore up` runs this."""
    try:
        with wait_for_lock(Lock.MIGRATIONS):
            _back_up()
            call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise click.ClickException(f"Cannot connect to PostgreSQL: {error}\nCheck DATABASE_URL.") from error
    except DatabaseError as error:
        raise click.ClickException(
            f"Cannot migrate the database: {error}\n"
            "A PostgreSQL of your own needs pgvector 0.8, and `CREATE EXTENSION vector` run by a superuser."
        ) from error
    if not settings.API_TOKEN:
        ensure_first_token(settings.HOME.token_file)
    write_private(settings.HOME.invitation_file, renew_invitation() or "")
    if (redis := check_redis()).level == Level.FAULT:
        click.echo(f"Redis: {redis.text}")
    follow_settings()
    _prepare_local_model()


def _back_up() -> None:
    if os.environ.get("LORE_UPGRADE_WITHOUT_BACKUP") == "1":
        return
    try:
        if file := back_up_before_migrations():
            click.echo(f"Backed up before the upgrade: {file.path}")
    except Conflict as failure:
        raise click.ClickException(
            f"The backup before the upgrade failed, so the database is unchanged. {failure}\n"
            "To upgrade without one, set LORE_UPGRADE_WITHOUT_BACKUP=1."
        ) from failure


def _prepare_local_model() -> None:
    space, _ = live_spaces()
    if space is None or space.dimension or space.config.provider != LOCAL:
        return
    click.echo(f"Preparing the model {space.config.model} (first start only) ...")
    with try_lock(Lock.SPACE, space.pk) as alone:
        try:
            if alone:
                open_space(space)
        except EmbedderError as error:
            record_failure(space, error)
            click.echo(f"{error}\nStarting with keyword recall only. The server keeps trying to get the model.")
