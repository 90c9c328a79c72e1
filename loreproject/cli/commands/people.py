import os
from pathlib import Path

import click
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from access import invitations
from access.models import FinalExport, Person
from access.people import count_memories, listed_people, person_named
from access.roster import add_person, check_removal, remove_person, set_role
from common.errors import Invalid
from common.text import storable
from loreproject.cli.asking import can_ask
from loreproject.stack.address import Address


@click.group()
def people() -> None:
    """Invite, list and remove the people who share this server."""


@people.command()
@click.argument("name")
@click.option("--owner", is_flag=True, help="Make them an owner, who also manages people, settings and backups.")
def add(name: str, owner: bool) -> None:
    """Add a person, and print the one-time link with which they choose a password."""
    with transaction.atomic():
        _print_link(add_person(storable(name), is_owner=owner))
    if invitations.awaits_first_account():
        click.echo(
            "You have no account yet. To create it, open the link that the server printed at its start.",
            err=True,
        )


@people.command()
@click.argument("name")
def invite(name: str) -> None:
    """Print a new link, for an invitation that has expired or a password that is forgotten."""
    _print_link(person_named(storable(name)))


def _print_link(person: Person) -> None:
    url = Address.from_environment().console_url
    click.echo(f"{url}{reverse('join')}?key={invitations.invite(person, may_reset=True)}")
    click.echo(f"Send this link to {person}. It works once, within {invitations.VALID_DAYS} days.", err=True)


@people.command("list")
def list_people() -> None:
    """List the people, with their roles."""
    for person in listed_people():
        if person.is_stand_in:
            state = "stand-in"
        elif person.account:
            state = "joined" if person.can_sign_in else "turned off"
        else:
            state = "invited" if person.invited_until and person.invited_until > timezone.now() else "no account"
        click.echo(f"{'owner' if person.is_owner else 'member':8}{state:12}{person}")


@people.command()
@click.argument("name")
@click.argument("role", type=click.Choice(["owner", "member"]))
def role(name: str, role: str) -> None:
    """Make a person an owner or a member."""
    set_role(person_named(storable(name)), is_owner=role == "owner")
    click.echo(f"{name} is {'an owner' if role == 'owner' else 'a member'} now.")


@people.command()
@click.argument("name")
@click.option("--export", "file", type=click.Path(dir_okay=False, path_type=Path), help="Default: NAME-memories.zip.")
@click.option("--no-export", is_flag=True, help="Keep nothing of their personal memories.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove(name: str, file: Path | None, no_export: bool, yes: bool) -> None:
    """Remove a person with their account, tokens and prompts. Their personal memories go into a zip file."""
    if file and no_export:
        raise click.UsageError("Give either --export or --no-export.")
    person = person_named(storable(name))
    check_removal(person)
    if can_ask() and not yes:
        click.confirm(f"Remove {person}, with their personal memories ({count_memories(person.pk):,})?", abort=True)
    with transaction.atomic():  # nobody is removed unless the file is written
        if export := remove_person(person, keep_export=not no_export):
            _move_to_file(export, file := file or Path(export.file_name))
    click.echo(f"Removed {person}, and revoked their tokens.")
    if export:
        click.echo(f"Their personal memories are in {file}, which `lore import` reads.")
    elif not no_export:
        click.echo("They had no personal memories to export.")
    if person.is_first and not person.is_stand_in:
        click.echo("If the server runs with an API_TOKEN, change it: that token was theirs too.")


def _move_to_file(export: FinalExport, file: Path) -> None:
    try:
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as archive:
            archive.write(export.archive)
            archive.flush()
            os.fsync(archive.fileno())
    except OSError as error:
        raise Invalid(
            f"Cannot write {file}: {error.strerror}. Nobody was removed. Name another with --export."
        ) from error
    export.delete()
