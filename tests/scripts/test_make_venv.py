import importlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("make_venv")


@pytest.mark.parametrize(
    ("machine", "needed"),
    [
        (("Linux", "aarch64", (2, 36), 14), ""),
        (("Darwin", "arm64", (15, 0), 14), ""),
        (("Darwin", "x86_64", (13, 0), 13), ""),
        (("Linux", "x86_64", (2, 36), 15), "3.11 to 3.14"),
        (("Linux", "x86_64", (2, 36), 10), "3.11 to 3.14"),
        (("Darwin", "arm64", (13, 0), 14), "3.11 to 3.13"),
        (("Darwin", "x86_64", (15, 0), 14), "3.11 to 3.13"),
        (("Darwin", "arm64", (12, 0), 12), "macOS 13"),
        (("Linux", "x86_64", (), 12), "glibc 2.28"),
        (("Linux", "x86_64", (2, 36), 12, True, False), "python3.12-venv"),
    ],
)
def test_one_line_says_what_is_needed(script, machine, needed):
    line = script.obstacle(*machine)
    assert (needed in line, bool(line), "\n" in line) == (True, bool(needed), False)


def test_installers_are_told_the_same_range_of_pythons(script):
    newest = max(row.newest_python for row in script.PLATFORMS)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">=3.{script.OLDEST_PYTHON},<3.{newest + 1}"
