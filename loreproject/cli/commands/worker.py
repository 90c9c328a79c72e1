import click

from loreproject.stack import servers, team
from loreproject.stack.home import Home


@click.command()
def worker() -> None:
    """Run only the worker, against DATABASE_URL and REDIS_URL."""
    team.check_stores_are_named()
    home = Home.from_environment()
    with team.joining(home):
        click.echo("Starting the worker")
    team.become(servers.worker(), home)
