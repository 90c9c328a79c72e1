"""Another commit's server, to be measured in turns with this one's."""

import subprocess
import sys
from pathlib import Path

from benchmarks.server import Server

# Its own code fills it, with the same memories and as long a log.
FILL = """
import pathlib, sys, django
django.setup()
from benchmarks.library import Filler, grow_to
from benchmarks.log import RECALLS, fill_log
from analytics.models import LoggedRecall
filler = Filler.from_folder(pathlib.Path(sys.argv[1]))
grow_to(int(sys.argv[2]), filler)
if LoggedRecall._base_manager.count() < RECALLS:
    fill_log(filler)
"""


def server_of(checkout: Path, home: Path) -> Server:
    return Server(
        checkout, LORE_HOME=str(home), PYTHONPATH=str(checkout), DJANGO_SETTINGS_MODULE="loreproject.settings"
    )


def fill(other: Server, data: Path, size: int) -> None:
    command = [sys.executable, "-c", FILL, str(data), str(size)]
    subprocess.run(command, cwd=other.checkout, env=other.environment, check=True)
