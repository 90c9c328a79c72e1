import click

from access.models import Scope, Token
from access.tokens import issue_token, revoke_token
from common.text import storable


@click.group()
def token() -> None:
    """Make, list and revoke API tokens."""


@token.command()
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It can recall and search, but not write.")
@click.option("--admin", is_flag=True, help="It can also change settings and manage tokens.")
def create(name: str, read_only: bool, admin: bool) -> None:
    """Print a new token, this once. It can read and write memories."""
    if read_only and admin:
        raise click.UsageError("Give either --read-only or --admin.")
    click.echo(issue_token(storable(name), Scope.ADMIN if admin else Scope.READ if read_only else Scope.WRITE))


@token.command("list")
def list_tokens() -> None:
    """List the tokens, with their last use in UTC."""
    for row in Token.objects.order_by("name"):
        last_use = f"{row.last_used_at:%Y-%m-%d %H:%M}" if row.last_used_at else "never used"
        click.echo(f"{row.scope:7}{last_use:18}{row.name}")


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke a token at once."""
    revoke_token(storable(name))
    click.echo(f"Revoked {name}.")
