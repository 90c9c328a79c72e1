"""What comes before serving. Any number of processes may do it at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.core.management import call_command
from django.db import DatabaseError, OperationalError

from backups.services import back_up_before_migrations, has_pending_migrations
from common.db.locks import Lock, try_lock, wait_for_lock
from common.errors import Conflict
from loreproject.cli.checkup import Level, check_redis
from loreproject.stack.errors import StartError
from loreproject.stack.model_copies import fetch_models, lacks_model
from memories.index.extension import update_pgvector
from memories.index.indexer import open_space, record_failure
from memories.index.models import Space
from memories.index.spaces import follow_settings, live_spaces
from providers.embedders.base import LOCAL, EmbedderError


def migrate_database() -> None:
    with _explained_failures(), wait_for_lock(Lock.MIGRATIONS):
        if has_pending_migrations():
            _back_up()
            call_command("migrate", verbosity=0, skip_checks=True)
        # In a PostgreSQL of the user's own, that is for its owner to do, and `lore doctor` says how.
        if not os.environ.get("DATABASE_URL") and (before := update_pgvector()):
            click.echo(f"Updated pgvector from {before.registered} to {before.running}.")


def prepare_index() -> None:
    """Neither a missing Redis nor a missing model stops the start: both may come later."""
    if (redis := check_redis()).level == Level.FAULT:
        click.echo(f"Redis: {redis.text}")
    follow_settings()
    space, _ = live_spaces()
    if space is None or space.config.provider != LOCAL or (space.dimension and not lacks_model(space)):
        return
    click.echo(f"Preparing the model {space.config.model} (first start only) ...")
    try:
        if not space.dimension:
            _open(space)
        fetch_models()
    except EmbedderError as error:
        click.echo(f"{error}\nStarting with keyword recall only. The server keeps trying to get the model.")


@contextmanager
def _explained_failures() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise StartError(f"Cannot connect to PostgreSQL: {error}\nCheck DATABASE_URL.") from error
    except DatabaseError as error:
        raise StartError(
            f"Cannot migrate the database: {error}\n"
            "A PostgreSQL of your own needs pgvector 0.8, and `CREATE EXTENSION vector` run by a superuser."
        ) from error


def _back_up() -> None:
    if os.environ.get("LORE_UPGRADE_WITHOUT_BACKUP") == "1":
        return
    try:
        if file := back_up_before_migrations():
            click.echo(f"Backed up before the upgrade: {file.path}")
    except Conflict as failure:
        raise StartError(
            f"The backup before the upgrade failed, so the database is unchanged. {failure}\n"
            "To upgrade without one, set LORE_UPGRADE_WITHOUT_BACKUP=1."
        ) from failure


def _open(space: Space) -> None:
    with try_lock(Lock.SPACE, space.pk) as alone:
        try:
            if alone and Space.objects.filter(pk=space.pk, dimension=None).exists():  # else another process has done it
                open_space(space)
        except EmbedderError as error:
            record_failure(space, error)
            raise
