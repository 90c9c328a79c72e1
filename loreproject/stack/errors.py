import click


class StartError(click.ClickException):
    """The stack cannot start. The message gives the cause and the fix."""
