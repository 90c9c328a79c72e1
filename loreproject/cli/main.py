"""The `lore` command. Each subcommand is a module of `loreproject.cli.commands`, imported only when it is called."""

from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from common.errors import Refusal
from common.text import storable
from common.version import VERSION
from loreproject.cli.bootstrap import set_up_django

# These use the database, so Django is set up before their modules are imported.
DJANGO_COMMANDS = (
    *("backup", "demo", "doctor", "eval", "export", "import", "migrate", "people", "prepare"),
    *("rebuild", "recall", "restore", "settings", "status", "token"),
)
PLAIN_COMMANDS = ("connect", "disconnect", "enrich", "service", "sync", "up", "web", "worker")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(DJANGO_COMMANDS + PLAIN_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if cmd_name in DJANGO_COMMANDS:
            set_up_django()
        name = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command: click.Command = getattr(import_module(f"loreproject.cli.commands.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from refusal
        except Exception as error:
            from django.db.utils import OperationalError  # slow to import, and several commands never need Django

            if not isinstance(error, OperationalError):
                raise
            from common.db.disk import disk_full, is_lack_of_space

            if is_lack_of_space(error):
                raise click.ClickException(str(disk_full())) from error
            cause = str(error).partition("\n")[0]
            raise click.ClickException(
                f"The database does not answer: {cause}\n"
                "Start the server with `lore up`, and use the same LORE_HOME or DATABASE_URL here as there."
            ) from error


@click.group(cls=Commands)
@click.version_option(VERSION, prog_name="lore")
@click.option("--as", "person", metavar="PERSON", help="Act as this person instead of the server's first person.")
@click.pass_context
def main(context: click.Context, person: str | None) -> None:
    """A long-term memory server for coding agents."""
    if person is None:
        return
    if context.invoked_subcommand not in DJANGO_COMMANDS:
        raise click.UsageError(
            f"--as is for commands that use the database, and `{context.invoked_subcommand}` does not."
        )
    from access.acting import acting_as
    from access.people import person_named  # only now is Django set up

    context.with_resource(acting_as(person_named(storable(person)).pk))
