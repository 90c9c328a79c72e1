import click

from loreproject.cli.counts import counted, memories
from loreproject.cli.terminal import wait_for_index
from memories.demo import DEMO_TOP, load_demo, remove_demo


@click.command()
@click.option("--remove", is_flag=True, help="Take it away again.")
def demo(remove: bool) -> None:
    """Load a small library in English and Chinese to try recall on."""
    if remove:
        click.echo(f"Removed {counted(remove_demo(), 'demo memory', 'demo memories')}.")
        return
    added = load_demo()
    wait_for_index()
    click.echo(f"Added {memories(added)} under {DEMO_TOP}." if added else f"The demo is already under {DEMO_TOP}.")
    click.echo('Try:  lore recall "how do we deploy to production?"\n      lore recall "押金怎么退？"')
