import click

from loreproject.cli.checkup import Level, check_everything

COLOURS = {Level.OK: "green", Level.NOTE: "yellow", Level.FAULT: "red"}


@click.command()
def doctor() -> None:
    """Check the stack, the model, the index and the settings, and give the fix for each finding."""
    levels = set()
    for finding in check_everything():
        levels.add(finding.level)
        click.echo(f"{click.style(f'{finding.level:6}', COLOURS[finding.level])}{finding.subject:12}{finding.text}")
    raise SystemExit(Level.FAULT in levels)
