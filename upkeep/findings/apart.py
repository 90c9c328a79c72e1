"""A survey in a process of its own.

In the worker, a large one would hold up indexing, and leave tens of MB of half-used heap that Python never gives back.
"""

import os
import subprocess
import sys
import threading

import django


def survey_apart() -> None:
    with subprocess.Popen([sys.executable, "-m", __name__], stdin=subprocess.PIPE) as process:
        if status := process.wait():
            raise subprocess.CalledProcessError(status, process.args)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    from upkeep.findings.survey import survey_here

    survey_here()
