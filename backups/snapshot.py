"""Writing the library as a backup's JSON, a few rows at a time.

This also runs before migrations, so it uses no model, and names only the columns that it sorts by. A migration that
adds a column gives its field in `backups.format` a default; one that renames a column gives the field an alias.
"""

import json
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from pydantic_core import to_json

from access.acting import FIRST_PERSON
from backups.format import FORMAT, ROWS, least_version
from common.db.sql import execute, fetch
from settings_app.declarations import SETTINGS

SOURCES = {
    "nodes": "memories_node",
    "changes": "memories_change",
    "revisions": "memories_revision",
    "settings": "settings_app_storedsetting",
    # A database from before an upgrade may lack these.
    "checks": "checks_savedcheck",
    "repositories": "memories_followedrepository",
    "people": "access_person",
}
# So that one library gives one file, whatever ids the database has handed out.
NUMBERED = "(select id as numbered, row_number() over (order by id) as number from memories_change) numbers"
IN_ORDER = {
    "nodes": "order by domain, path {person}",
    "changes": f"join {NUMBERED} on numbered = id order by id",
    "revisions": f"join {NUMBERED} on numbered = change_id order by change_id, domain, path, version, node_uuid",
    "settings": 'order by key collate "C"',
    "checks": 'order by created_at, node_uuid, project collate "C", prompt collate "C" {person}',
    "repositories": "order by root_uuid",
    "people": 'order by name collate "C"',
}
BY_PERSON = ', (select name from access_person where id = person_id) collate "C" nulls first'
HAS_PERSON = "select 1 from pg_attribute where attrelid = to_regclass(%s) and attname = 'person_id'"
ROWS_PER_FETCH = 20  # each may be 256 KB


@contextmanager
def taking_snapshot(created_at: datetime) -> Iterator[Iterator[bytes]]:
    """It sees one moment, and holds up no writer. Inside a transaction, that is up to the caller's locks."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            execute("set transaction isolation level repeatable read")
        pieces = _pieces(created_at)
        try:
            yield pieces
        finally:
            pieces.close()  # and its cursor, while the transaction lasts


def _pieces(created_at: datetime) -> Generator[bytes, None, None]:
    """The version comes last, since only the rows tell it."""
    present, people = connection.introspection.table_names(), _people()
    counts, version = dict.fromkeys(SOURCES, 0), 3 if len(people) > 1 else 1
    yield to_json({"format": FORMAT, "created_at": created_at}).removesuffix(b"}") + b',"tables":{'
    for place, (name, table) in enumerate(SOURCES.items()):
        yield b"," * bool(place) + to_json(name) + b":["
        for fields in _rows(name) if table in present else ():
            if _belongs_in_file(name, fields, people):
                row = ROWS[name].model_validate(_in_files_terms(name, fields, people))
                yield b"," * bool(counts[name]) + row.model_dump_json().encode()
                counts[name] += 1
                version = max(version, least_version(row))
        yield b"]"
    yield b"}," + to_json({"version": version, "stats": counts}).removeprefix(b"{")


def _rows(name: str) -> Iterator[dict[str, Any]]:
    order = IN_ORDER[name].format(person=BY_PERSON if _has_person(name) else "")
    with connection.chunked_cursor() as cursor:
        # Sorted first, while a long text is still only a pointer.
        cursor.execute(f"select to_json(t)::text from (select * from {SOURCES[name]} {order}) t")
        while rows := cursor.fetchmany(ROWS_PER_FETCH):
            yield from (json.loads(row) for (row,) in rows)


def _belongs_in_file(name: str, fields: dict[str, Any], people: dict[int, str]) -> bool:
    if name == "settings":  # an unknown key stays behind too: it may be the secret of another version
        return fields["key"] in SETTINGS and not SETTINGS[fields["key"]].secret
    return name != "people" or fields["id"] in people


def _in_files_terms(name: str, fields: dict[str, Any], people: dict[int, str]) -> dict[str, Any]:
    """A file has names in the place of people's ids, and counts its changes from 1."""
    fields["person"] = people.get(fields.get("person_id", 0))
    if "number" in fields:
        fields["id" if name == "changes" else "change_id"] = fields["number"]
    return fields


def _people() -> dict[int, str]:
    if not (_has_person("nodes") and _has_person("changes")):  # the upgrade is yet to share the memories out
        return {}
    people = {row["id"]: row for row in _rows("people")}
    first = people.get(FIRST_PERSON)
    if first and not first["account_id"] and any(row["is_owner"] for row in people.values() if row is not first):
        # Then it only stands for the server, and must not make a lone person's file a team's.
        holding = (SOURCES[name] for name in ("nodes", "revisions", "checks") if _has_person(name))
        if not any(fetch(f"select 1 from {table} where person_id = {FIRST_PERSON} limit 1") for table in holding):
            del people[FIRST_PERSON]
    return {pk: row["name"] for pk, row in people.items()}


def _has_person(name: str) -> bool:
    return bool(fetch(HAS_PERSON, [SOURCES[name]]))
