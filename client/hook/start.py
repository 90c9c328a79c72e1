"""`python -I -S start.py HOST` is `lore hook HOST` without `site` and the console script's imports.

Python compiles a script on every run, so this one stays short.
"""

import os
import sys

if __name__ == "__main__":
    package = os.path.dirname(os.path.abspath(__file__))
    sys.path.append(os.path.dirname(os.path.dirname(package)))
    # A read-only install may have come without bytecode.
    if not os.access(package, os.W_OK) and os.access(own := os.path.expanduser("~/.lore"), os.W_OK):
        sys.pycache_prefix = os.path.join(own, "bytecode") if os.path.isabs(own) else None

    from client.hook.run import run_hook

    run_hook(sys.argv[1:])
