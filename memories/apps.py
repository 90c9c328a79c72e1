from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.utils.translation import gettext_lazy as _
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper

# A lookup, and the index's settings with what it does to test them and to follow a change.
SELF_REGISTERING = (
    "common.db.lookups",
    "memories.index.spaces",
    "memories.index.space_embedding",
    "memories.index.llm.writer",
)

SESSION_SETTINGS = """
select -- Each search sets its own. This is what the planner weighs the graph by, against scanning a small library.
       set_config('hnsw.ef_search', '100', false),
       -- Without this, a fifth of searches after a mass delete find only dead rows, and return nothing.
       set_config('hnsw.iterative_scan', 'relaxed_order', false),
       -- Compiling a query takes far longer than any of ours runs.
       set_config('jit', 'off', false)
"""


class MemoriesConfig(AppConfig):
    name = "memories"
    verbose_name = _("Memories")

    def ready(self) -> None:
        connection_created.connect(prepare_connection)
        for module in SELF_REGISTERING:
            import_module(module)

        from access import belongings
        from memories import personal

        belongings.COUNTERS.append(personal.count_personal_memories)
        belongings.EXPORTERS.append(personal.export_personal_memories)
        belongings.ERASERS.append(personal.erase_personal_memories)
        belongings.COPIERS.append(personal.copy_personal_memories)


def prepare_connection(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    # Unlike pgvector's own registration, this works before the migration that installs the extension.
    connection.connection.adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)
    connection.connection.execute(SESSION_SETTINGS)
