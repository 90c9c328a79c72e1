"""Where every locked package has a wheel. onnxruntime sets each of these limits.

`make run` reads this with whatever Python it finds, so it must run on 3.6.
"""

from typing import NamedTuple

OLDEST_PYTHON = 11  # 3.11


class Platform(NamedTuple):
    system: str
    machine: str
    since: tuple  # the version of glibc or of macOS
    newest_python: int


# The first row that fits counts.
PLATFORMS = (
    Platform("Linux", "x86_64", (2, 28), 14),
    Platform("Linux", "aarch64", (2, 28), 14),
    Platform("Darwin", "arm64", (14, 0), 14),
    Platform("Darwin", "arm64", (13, 0), 13),
    Platform("Darwin", "x86_64", (13, 0), 13),
)
