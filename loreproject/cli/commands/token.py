import click
from django.db import transaction

from access.acting import acting_as, acting_person
from access.handover import accept_token, offer_token
from access.models import Person, Scope, Token
from access.people import is_team, person_named
from access.tokens import issue_token, revoke_token
from common.text import storable


@click.group()
def token() -> None:
    """Make, list, revoke and hand over API tokens."""


@token.command()
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It can recall and search, but not write.")
@click.option("--admin", is_flag=True, help="It can also change settings and manage tokens.")
@click.option(
    "--for", "whose", metavar="PERSON", help="The person whom the token is for. By default, the server's first person."
)
def create(name: str, read_only: bool, admin: bool, whose: str | None) -> None:
    """Print a new token, this once. It can read and write memories."""
    if read_only and admin:
        raise click.UsageError("Give either --read-only or --admin.")
    person = Person.objects.get(pk=acting_person()) if whose is None else person_named(storable(whose))
    with acting_as(person.pk):
        click.echo(issue_token(storable(name), Scope.ADMIN if admin else Scope.READ if read_only else Scope.WRITE))
    if whose is None and is_team():
        click.echo(f"It reads the personal memories of {person}. For somebody else, use --for PERSON.", err=True)


@token.command("list")
def list_tokens() -> None:
    """List the tokens, with their last use in UTC and, if there are several people, whose they are."""
    rows = Token.objects.select_related("person").order_by("person__name", "name")
    width = max((len(row.person.name) + 2 for row in rows), default=0) if Person.objects.count() > 1 else 0
    for row in rows:
        last_use = f"{row.last_used_at:%Y-%m-%d %H:%M}" if row.last_used_at else "never used"
        person = row.person.name.ljust(width) if width else ""
        click.echo(f"{row.scope:7}{last_use:18}{person}{row.name}{'  (to hand over)' if row.is_unclaimed else ''}")


@token.command()
@click.argument("name")
@click.option(
    "--for", "whose", metavar="PERSON", help="The token's person, if several people have a token of that name."
)
def revoke(name: str, whose: str | None) -> None:
    """Revoke a token at once."""
    name = storable(name)
    if whose is None:
        holders = [row.person for row in Token.objects.filter(name=name).order_by("person__name")]
    else:
        holders = [person_named(storable(whose))]
    if len(holders) > 1:
        raise click.UsageError(f"{' and '.join(map(str, holders))} each have a token of that name. Add --for PERSON.")
    revoke_token(name, holders[0].pk if holders else None)
    click.echo(f"Revoked {name}.")


@token.command()
@click.argument("name")
@click.option("--to", "whom", metavar="PERSON", required=True, help="Who uses it.")
@click.option("--copy", is_flag=True, help="Also give them a copy of the old personal memories.")
def hand(name: str, whom: str, copy: bool) -> None:
    """Hand a token from before the upgrade to its person."""
    name, person = storable(name), person_named(storable(whom))
    with transaction.atomic():
        offer_token(name, person)
        copied = 0 if person.is_stand_in else accept_token(name, person, with_copy=copy)
    click.echo(f"{name} belongs to {person} now.{f' Memories copied: {copied}.' if copy else ''}")
