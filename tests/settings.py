"""The real settings, in a home of their own, so that no test can reach a developer's memories."""

import atexit
import os
import shutil
import tempfile

for name in ("DATABASE_URL", "REDIS_URL", "API_TOKEN", "LORE_HOST", "LORE_PORT", "LORE_PUBLIC_URL"):
    os.environ.pop(name, None)
os.environ["LORE_UPDATE_PROGRAMS"] = "0"
os.environ["LORE_HOME"] = tempfile.mkdtemp(prefix="lore-tests-", dir="/tmp")
atexit.register(shutil.rmtree, os.environ["LORE_HOME"], ignore_errors=True)

from loreproject.settings import *  # noqa: E402, F403
