import sys
from typing import Any

import click

from common.text import clip, one_line, storable
from memories.index.spaces import live_spaces
from settings_app.declarations import SETTINGS, Setting, setting_for
from settings_app.services import change_settings, current_settings, try_connection


@click.command()
@click.argument("pairs", nargs=-1, metavar="[KEY | KEY=VALUE]...")
@click.option("--reset", multiple=True, metavar="KEY", help="Restore a default.")
@click.option("--test", metavar="SECTION", help="Try `embedding` or `view_llm` with these values, and save nothing.")
def settings(pairs: tuple[str, ...], reset: tuple[str, ...], test: str | None) -> None:
    """List the settings, explain some, or change several at once.

    A secret given as KEY=- is asked for, which keeps it out of the shell's history.
    """
    split = [storable(pair).partition("=") for pair in pairs]
    patch = {key: _value(setting_for(key), text) for key, equals, text in split if equals}
    named = [setting_for(key) for key, equals, _ in split if not equals]
    if test:
        click.echo("{}: {}".format(*try_connection(test, patch)))
        return
    before = values = current_settings()
    if patch or reset:
        values = change_settings(patch, reset)
    for key, setting in SETTINGS.items():
        if setting in named:
            click.echo(f"{key} = {setting.as_text(values[setting])}\n  {setting.help}")
        elif key in (*patch, *reset) or values[setting] != before[setting] or not (pairs or reset):
            click.echo(f"{key} = {clip(one_line(setting.as_text(values[setting])), 70)}")
    if patch or reset:
        _tell_of_indexing()


def _tell_of_indexing() -> None:
    serving, filling = live_spaces()
    if filling:
        click.echo(
            f"Indexing for {filling.config.model}; recall uses the old model meanwhile. `lore status` shows progress."
        )
    elif serving and not serving.dimension:
        click.echo(
            f"Indexing for {serving.config.model}; recall uses only keywords meanwhile. `lore status` shows progress."
        )


def _value(setting: Setting[Any], text: str) -> Any:
    if setting.secret and text == "-":
        return click.prompt(setting.key, hide_input=True) if sys.stdin.isatty() else sys.stdin.readline().strip()
    return setting.from_text(text)
