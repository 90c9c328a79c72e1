#!/usr/bin/env python3
"""Django's own commands, against the same database as `lore up`."""

import os
import sys
from pathlib import Path

VENV = Path(__file__).resolve().parent / ".venv"

if __name__ == "__main__":
    if sys.prefix == sys.base_prefix and VENV.exists():
        # `make run` keeps the packages in .venv, and nobody should have to activate it first.
        os.execv(VENV / "bin/python", [VENV / "bin/python", *sys.argv])

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loreproject.settings")
    execute_from_command_line(sys.argv)
