import click

from client.connect.services import disconnect_host, preview_disconnect
from client.hosts import HOSTS
from loreproject.cli.commands.connect import server_at


@click.command(epilog=f"HOST is one of: {', '.join(HOSTS)}.")
@click.argument("host", type=click.Choice(list(HOSTS)), metavar="HOST")
@click.option("--token", default="", help="An admin token, which a remote server needs to revoke the agent's token.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def disconnect(host: str, token: str, dry_run: bool) -> None:
    """Undo `lore connect`: remove the hooks and the MCP server, and revoke the token."""
    if dry_run:
        preview_disconnect(HOSTS[host](), click.echo)
    else:
        disconnect_host(HOSTS[host](), lambda url: server_at(url, token), click.echo)
