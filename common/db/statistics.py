from common.db.sql import execute, fetch

# Autovacuum's own rule, at its default settings.
CHANGED_SQL = """
select relid::regclass::text from pg_stat_user_tables join pg_class on oid = relid
where n_mod_since_analyze > 50 + 0.1 * reltuples and pg_has_role(relowner, 'usage') and pg_table_is_visible(oid)
"""


def analyze_changed_tables() -> None:
    """An import should not be planned for as an empty table until autovacuum next wakes."""
    for (table,) in fetch(CHANGED_SQL):
        execute(f"analyze (skip_locked) {table}")
