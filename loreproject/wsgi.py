import gc
import os
from importlib import import_module

from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loreproject.settings")
# A recall makes some thousand short-lived objects, and at the default several collections. Loading makes hundreds.
gc.set_threshold(20_000)

application = get_wsgi_application()

from common.jobs import Cue, announce  # noqa: E402
from loreproject.stack.heap import release_freed_memory, release_when_quiet  # noqa: E402
from loreproject.stack.model_copies import keep_fetching_models  # noqa: E402  (needs Django set up)
from recall.pipeline.run import warm_up  # noqa: E402

# Whatever loads slowly loads now, not inside the first prompt's deadline.
for module in ("loreproject.urls", "agents.mcp.server"):
    import_module(module)
warm_up()
announce(Cue.LIBRARY)  # the last web server may have died between a write and its message
connection.close()
release_freed_memory()
request_finished.connect(release_when_quiet)
keep_fetching_models()
gc.freeze()  # else every full collection walks the dictionaries again, in the middle of a prompt
