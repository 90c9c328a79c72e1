"""The entry of the `lore` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:  # it runs on every prompt, so before anything slow to import
        from client.hook.run import run_hook

        run_hook(sys.argv[2:])
    else:
        from loreproject.cli.main import main as commands

        commands(prog_name="lore")


if __name__ == "__main__":
    main()
