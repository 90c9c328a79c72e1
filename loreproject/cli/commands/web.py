import os

import click

from loreproject.stack import servers, team
from loreproject.stack.address import Address
from loreproject.stack.home import Home


@click.command()
def web() -> None:
    """Run only the web server, against DATABASE_URL and REDIS_URL."""
    team.check_stores_are_named()
    home, address = Home.from_environment(), Address.from_environment()
    url = address.console_url
    address.check_free()
    with team.joining(home):
        from access.invitations import add_invitation
        from access.shared import shared_secret_key

        os.environ["LORE_SECRET_KEY"] = os.environ.get("LORE_SECRET_KEY") or shared_secret_key()
        click.echo(f"Starting the web server on {address}\n{servers.ways_in(url, add_invitation(), _token(home))}")
    team.become(servers.web(address), home)


def _token(home: Home) -> str:
    from django.conf import settings

    from access.tokens import share_first_token

    if settings.API_TOKEN or share_first_token(home.token_file):
        return servers.token_place(home)
    return "in the home of the first web server; `lore token create NAME --admin` makes another"
