import signal
from contextlib import suppress
from types import FrameType

import click

from loreproject.stack import servers
from loreproject.stack.address import Address
from loreproject.stack.folders import prepare_home
from loreproject.stack.home import Home
from loreproject.stack.stores import start_stores
from loreproject.stack.supervisor import Supervisor


class Stopped(BaseException):
    """Raised in the main thread by a signal, so that it also ends a download or a wait."""


@click.command()
def up() -> None:
    """Start the server and everything that it needs. Ctrl-C stops it all."""
    home, address = Home.from_environment(), Address.from_environment()
    url = address.console_url
    prepare_home(home)
    _stop_on_signals()
    try:
        with Supervisor(home, _say) as supervisor:
            address.check_free()
            start_stores(home, supervisor, _say)
            supervisor.run(servers.preparation(), on_terminal=True)
            supervisor.start(servers.worker())
            supervisor.start(servers.web(address))
            ways_in = servers.ways_in(url, home.invitation_file.read_text(), servers.token_place(home))
            _say(f"Ready at {url}\n{ways_in}\n  Logs:    {home.logs}\nCtrl-C stops it.")
            supervisor.watch()
    except Stopped:
        _say("Stopped.")


def _say(text: str) -> None:
    with suppress(OSError):  # the output may be a file on a full disk
        click.echo(text)


def _stop_on_signals() -> None:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)

    def stop(_number: int, _frame: FrameType | None) -> None:
        for number in numbers:  # a second Ctrl-C must not cut the shutdown short
            signal.signal(number, signal.SIG_IGN)
        raise Stopped

    for number in numbers:
        signal.signal(number, stop)
