import click

from common.text import storable
from loreproject.cli.terminal import wait_for_index
from memories.index.spaces import cancel_change
from memories.index.updates import rebuild_index
from memories.selectors import node_at
from memories.uris import Uri


@click.command()
@click.argument("uri", required=False)
@click.option("--cancel", is_flag=True, help="Stop the rebuild or model change that is under way.")
def rebuild(uri: str | None, cancel: bool) -> None:
    """Index one memory again, or all of them. Recall keeps working meanwhile, and Ctrl-C only stops the waiting."""
    if cancel:
        cancel_change()
        click.echo("Cancelled. The settings are back on the model that was in use.")
        return
    click.echo(f"Memories queued: {rebuild_index(node_at(Uri.parse(storable(uri))) if uri else None)}")
    if not wait_for_index():
        raise SystemExit(1)
    click.echo("The index is current.")
