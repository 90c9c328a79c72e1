"""Makes a virtual environment with a Python that every locked package supports, or says in one line what is needed.

It runs on Python 3.6 and later, and needs only the standard library.
"""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from platforms import OLDEST_PYTHON, PLATFORMS

MANAGED_PYTHONS = (".local/share/uv/python/cpython-3.*/bin/python3", ".pyenv/versions/3.*/bin/python3")


def obstacle(system, machine, version, python, is_standard=True, has_ensurepip=True):
    """Why that Python on that machine will not do, or "". `python` is its minor version."""
    fitting = [row for row in PLATFORMS if (row.system, row.machine) == (system, machine) and version >= row.since]
    if not fitting:
        return "Linux with glibc 2.28 or macOS 13, or newer, is needed, on x86-64 or arm64. On Windows, use WSL."
    newest = fitting[0].newest_python
    if not (OLDEST_PYTHON <= python <= newest and is_standard):
        return (
            f"A standard Python from 3.{OLDEST_PYTHON} to 3.{newest} is needed on this machine. "
            f"Install one, such as with `uv python install 3.{newest}`, and run make again."
        )
    if not has_ensurepip:
        return f"Python's venv package is needed. Install it, such as with `apt install python3.{python}-venv`."
    return ""


def own_obstacle():
    if platform.system() == "Darwin":  # by its kernel, since macOS tells some programs that it is 10.16
        version = (int(platform.release().split(".")[0]) - 9, 0)
    else:
        try:  # platform.libc_ver() of an old Python gives the version that it was built for
            version = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")[:2]))
        except (AttributeError, OSError, ValueError, IndexError):
            version = ()
    is_standard = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    has_ensurepip = bool(importlib.util.find_spec("ensurepip"))
    return obstacle(platform.system(), platform.machine(), version, sys.version_info[1], is_standard, has_ensurepip)


def other_pythons():
    newest = max(row.newest_python for row in PLATFORMS)
    for minor in range(newest, OLDEST_PYTHON - 1, -1):
        yield from filter(None, (shutil.which(f"python3.{minor}", path=folder) for folder in os.get_exec_path()))
    for pattern in MANAGED_PYTHONS:
        yield from map(str, sorted(Path.home().glob(pattern), reverse=True))


def suits(python):
    """Each is asked itself, since one machine may have Pythons for two processors."""
    try:
        return subprocess.call([python, __file__], stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def make_venv(folder, only_this_python):
    present = Path(folder, "bin")
    if not only_this_python and (present / "pip").exists() and suits(str(present / "python")):
        return 0
    candidates = [sys.executable] if only_this_python else [sys.executable, *other_pythons()]
    python = next(filter(suits, candidates), None)
    if python is None:
        return own_obstacle()
    python = os.path.realpath(python)  # it may be one of the links below
    for link in present.glob("python*"):  # venv would keep those to another Python
        link.unlink()
    return subprocess.call([python, "-m", "venv", folder])


if __name__ == "__main__":
    sys.exit(make_venv(sys.argv[1], "--this-python" in sys.argv) if sys.argv[1:] else own_obstacle() or 0)
