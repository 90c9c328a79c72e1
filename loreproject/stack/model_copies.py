"""Keeps this machine's copy of the local model. Only the worker that opens a space would otherwise download it."""

import logging
import os
import threading
import time
from contextlib import suppress

from django.db import DatabaseError, InterfaceError, connection

from memories.index.models import Space
from memories.index.spaces import live_spaces
from providers.embedders.base import EmbedderError
from providers.embedders.factory import embedder_for
from providers.embedders.local import LocalEmbedder

logger = logging.getLogger(__name__)

LOOK_IN_TEAM_EVERY_S = 2  # another machine may change the model, and nothing tells this one
RETRY_S = 30  # each try may be a download

_missed = threading.Event()


def lacks_model(space: Space) -> bool:
    """Whoever finds that it does also sets off the download."""
    embedder = embedder_for(space.config)
    if lacks := isinstance(embedder, LocalEmbedder) and not embedder.is_prepared:
        _missed.set()
    return lacks


def fetch_models() -> None:
    """That of a space which is still being filled too, so that it is here by the switch."""
    for space in filter(None, live_spaces()):
        never_worked = space.error and not space.dimension  # the worker reports that, and tries again
        if lacks_model(space) and not never_worked:
            embedder_for(space.config).prepare()


def keep_fetching_models() -> None:
    threading.Thread(target=_fetch_forever, name="model-copies", daemon=True).start()


def _fetch_forever() -> None:
    while True:
        _missed.wait(LOOK_IN_TEAM_EVERY_S if os.environ.get("DATABASE_URL") else None)
        try:
            fetch_models()
            _missed.clear()
        except EmbedderError as error:
            logger.warning("This machine lacks the model: %s", error)
            time.sleep(RETRY_S)
        except (DatabaseError, InterfaceError):  # which health reports
            _missed.clear()
            with suppress(DatabaseError, InterfaceError):
                connection.close()
