"""Reading the library into a backup.

This also runs before migrations, so it names tables but no columns, and uses no model. A migration that adds a column
gives its field in `backups.format` a default; one that renames a column gives the field an alias.
"""

import json
from typing import Any

from django.db import connection
from django.utils import timezone

from access.acting import FIRST_PERSON
from backups.format import FORMAT, Backup, Tables
from common.db.sql import fetch
from settings_app.declarations import SETTINGS

SOURCES = {
    "nodes": "memories_node",
    "changes": "memories_change",
    "revisions": "memories_revision",
    "settings": "settings_app_storedsetting",
}
# Which a database from before the upgrade lacks.
LATER_SOURCES = {
    "checks": "checks_savedcheck",
    "repositories": "memories_followedrepository",
    "people": "access_person",
}


def take_snapshot() -> Backup:
    present = connection.introspection.table_names()
    sources = SOURCES | {name: table for name, table in LATER_SOURCES.items() if table in present}
    rows: dict[str, list[Any]] = {name: [] for name in sources}
    # One statement sees one moment, in or out of a transaction, and holds up no writer.
    everything = " union all ".join(
        f"select '{name}', to_json(t)::text from {table} t" for name, table in sources.items()
    )
    for name, row in fetch(everything):
        rows[name].append(json.loads(row))
    # An unknown key stays behind too: it may be the secret of another version.
    rows["settings"] = [row for row in rows["settings"] if row["key"] in SETTINGS and not SETTINGS[row["key"]].secret]
    _name_people(rows)
    tables = Tables.model_validate(rows)
    _put_in_order(tables)
    return Backup(
        format=FORMAT, version=tables.least_version(), created_at=timezone.now(), tables=tables, stats=tables.counts()
    )


def _name_people(rows: dict[str, list[Any]]) -> None:
    """A file has names in the place of ids."""
    people = {row["id"]: row for row in rows.get("people", [])}
    if any(
        "person_id" not in row for row in (*rows["nodes"], *rows["changes"])
    ):  # the upgrade is yet to share them out
        people = {}
    first = people.get(FIRST_PERSON)
    if first and not first["account_id"] and any(row["is_owner"] for row in people.values() if row is not first):
        # Then it only stands for the server, and must not make a lone person's file a team's.
        held = (row for name in ("nodes", "revisions", "checks") for row in rows.get(name, []))
        if all(row.get("person_id") != FIRST_PERSON for row in held):
            del people[FIRST_PERSON]
    rows["people"] = list(people.values())
    for name in ("nodes", "changes", "revisions", "checks"):
        for row in rows.get(name, []):
            row["person"] = people.get(row.get("person_id"), {}).get("name")


def _put_in_order(tables: Tables) -> None:
    """So that one library gives one file, whatever ids the database has handed out."""
    tables.changes.sort(key=lambda change: change.id)
    numbers = {change.id: number for number, change in enumerate(tables.changes, 1)}
    for change in tables.changes:
        change.id = numbers[change.id]
    for revision in tables.revisions:
        revision.change_id = numbers[revision.change_id]
    tables.revisions.sort(key=lambda row: (row.change_id, row.domain, row.path, row.version, row.node_uuid))
    tables.nodes.sort(key=lambda row: (row.domain, row.path, row.person or ""))
    tables.people.sort(key=lambda row: row.name)
    tables.settings.sort(key=lambda row: row.key)
    tables.repositories.sort(key=lambda row: row.root_uuid)
    tables.checks.sort(key=lambda row: (row.created_at, row.node_uuid, row.project, row.prompt, row.person or ""))
