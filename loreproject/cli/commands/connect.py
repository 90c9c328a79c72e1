import os
import sys
from contextlib import suppress

import click

from client.connect.check import connection_gap, hook_fault
from client.connect.connection import stored_connection
from client.connect.installed import installed_hosts
from client.connect.server import Server, base_url
from client.connect.services import connect_host, preview_connect
from client.hosts import HOSTS
from loreproject.cli.commands.sync import offer_sync
from loreproject.stack.address import Address
from loreproject.stack.home import Home


@click.command(epilog=f"HOST is one of: {', '.join(HOSTS)}.")
@click.argument("host", type=click.Choice(list(HOSTS)), required=False, metavar="[HOST]")
@click.option("--url", help="The server's address. Default: the remote one that HOST uses, or else the local one.")
@click.option(
    "--token",
    default="",
    help="An admin token, with which a token is made for this agent. Any other token is used as it is.",
)
@click.option("--replace", is_flag=True, help="Replace Lore's own plugin without asking.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def connect(host: str | None, url: str | None, token: str, replace: bool, dry_run: bool) -> None:
    """Give an agent memory: register the hooks and the MCP server. With no HOST, list the agents found here."""

    def may_replace() -> bool:
        return replace or (
            sys.stdin.isatty() and click.confirm("Replace it? With both, the agent would get every memory twice.")
        )

    if host is None:
        _list_hosts()
        return
    server = server_at(_usual_url(host, token) if url is None else url, token)
    if dry_run:
        preview_connect(HOSTS[host](), server, click.echo)
    else:
        # --token is for this server alone, and not for one that the host is leaving.
        connect_host(HOSTS[host](), server, server_at, may_replace, click.echo)
        offer_sync(host, server.url)


def server_at(url: str, token: str = "") -> Server:
    """This machine's admin token goes to this machine's server, and nowhere else."""
    url = base_url(url)
    is_local = url == _local_url()
    return Server(url, token.strip() or (_local_admin_token() if is_local else ""), is_local)


def _usual_url(host: str, token: str) -> str:
    """Connecting again must not move a host off another machine's server. A local one may have changed its port."""
    stored = stored_connection(HOSTS[host]())
    if not stored or stored.base_url == _local_url() or Server(stored.base_url, "", False).is_loopback:
        return _local_url()
    if token:  # it must not be sent to a server that it was not meant for
        raise click.UsageError(f"{host} is connected to {stored.base_url}. Name the token's server with --url.")
    return stored.base_url


def _local_url() -> str:
    return base_url(f"http://{Address.from_environment().local}")


def _local_admin_token() -> str:
    with suppress(OSError):
        return os.environ.get("API_TOKEN", "").strip() or Home.from_environment().token_file.read_text().strip()
    return ""


def _list_hosts() -> None:
    found = installed_hosts()
    for name, host in found.items():
        stored = stored_connection(host)
        state = f"connected to {stored.base_url}" if stored else f"run `lore connect {name}`"
        click.echo(f"{name:<12} {hook_fault(host) or connection_gap(host) or state}")
    if not found:
        click.echo(f"No agent was found here. Name one to connect it anyway: {', '.join(HOSTS)}.")
