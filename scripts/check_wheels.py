"""Checks that requirements.txt installs with no compiler on each platform and Python in platforms.py."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.requirements import Requirement
from platforms import OLDEST_PYTHON, PLATFORMS, Platform

LOCK = Path(__file__).parent.parent / "requirements.txt"
PURE_PYTHON_WITHOUT_WHEEL = "jieba"


def pins_for(platform: Platform, python: str) -> list[str]:
    """The markers are judged here, since uv gives a platform that it imitates no `platform_release`."""
    is_mac = platform.system == "Darwin"
    machine = {
        "sys_platform": platform.system.lower(),
        "platform_system": platform.system,
        "platform_machine": platform.machine,
        "platform_release": f"{platform.since[0] + 9}.0.0" if is_mac else "5.4.0-generic",
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    locked = [Requirement(line) for line in LOCK.read_text().splitlines() if line[:1].isalnum()]
    return [f"{pin.name}{pin.specifier}" for pin in locked if not pin.marker or pin.marker.evaluate(machine)]


def fault_on(platform: Platform, python: str) -> str:
    major, minor = platform.since
    system = "apple-darwin" if platform.system == "Darwin" else f"manylinux_{major}_{minor}"
    target = ["--python-platform", f"{platform.machine.replace('arm64', 'aarch64')}-{system}"]
    wheels = ["--no-deps", "--only-binary", ":all:", "--no-binary", PURE_PYTHON_WITHOUT_WHEEL]
    done = subprocess.run(
        [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--python-version", python, *target, *wheels, "-"],
        input="\n".join(pins_for(platform, python)),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{major}.{minor}"},
        capture_output=True,
        text=True,
    )
    return f"{platform}, Python {python}:\n{done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    cases = [(row, f"3.{minor}") for row in PLATFORMS for minor in range(OLDEST_PYTHON, row.newest_python + 1)]
    with ThreadPoolExecutor(6) as pool:  # they mostly wait for the index
        faults = list(filter(None, pool.map(lambda case: fault_on(*case), cases)))
    if faults:
        sys.exit("\n".join(faults))
    print(f"The lock has wheels for all {len(cases)} pairs of a platform and a Python.")
