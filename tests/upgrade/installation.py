"""One virtual environment, in which a release or the present code is installed as a user would install it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.python, self.lore = folder / "venv/bin/python", folder / "venv/bin/lore"
        run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, folder / "venv")

    def install(self, commit=None):
        source = self.folder / commit if commit else ROOT
        if not source.exists():
            run("git", "clone", "--no-checkout", ROOT, source)
            run("git", "checkout", commit, cwd=source)
        pip = (sys.executable, "-m", "uv", "pip", "install", "--python", self.python)
        run(*pip, "--reinstall-package", "lore-memory-server", "--constraint", source / "requirements.txt", source)
