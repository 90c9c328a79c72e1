import json
from io import BytesIO
from uuid import UUID

from click.testing import CliRunner
from django.utils import timezone

from backups.compression import unpacked
from backups.reading import read_stream
from backups.snapshot import taking_snapshot
from loreproject.cli.main import main


def export(api):
    return api.ok("GET", "/backup", action="export")


def snapshot_json():
    with taking_snapshot(timezone.now()) as pieces:
        return b"".join(pieces)


def take_snapshot():
    """As a restore takes it."""
    return read_stream(BytesIO(snapshot_json()))


def json_in(path):
    with path.open("rb") as file:
        return json.loads(b"".join(unpacked(file)))


def restore(api, data):
    return api.send("POST", "/backup", {"action": "restore", "data": data})


def lore(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), env={"DJANGO_SETTINGS_MODULE": "tests.settings"})
    assert result.exit_code == status, (result.output, result.exception)
    return result.output


def at(second):
    return f"2026-05-01T10:00:{second:02}.000Z"


def uuid(number):
    return str(UUID(int=number))


def lore_file():
    """An edit, a move, a deleted subtree, and each oddity of real stores."""
    live = [
        (1, "core", "agent", "Run the tests.", 0),
        (2, "project", "shop", "The shop.", 2),
        (3, "project", "shop/refunds", "退款在 14 天内退回。", 2),
        (4, "project", "shop/hooks", "Webhooks are retried.", 2),
        (5, "my notes", "lost/child", None, -3),
        *((number, "project", f"key_{number}", f"Key fact {number}.", 0) for number in range(10, 16)),
    ]
    texts = [(number, number, content, False, 1) for number, _, _, content, _ in live if number != 3]
    texts += [(30, 3, live[2][3], False, 5), (3, 3, "退款在 7 天内退回。", True, 1), (20, 2, "A shop?", True, 0)]
    texts += [(6, 6, "Staging is barnacle.", False, 1), (7, 7, "Its port is 81.", False, 1)]
    events = [
        ("move", 4, "shop/hooks", 6, {"uri": "project://hooks"}, {"uri": "project://shop/hooks"}, {}),
        ("update", 3, "shop/refunds", 5, {"content": texts[-4][2]}, {"content": live[2][3]}, {"client_type": "codex"}),
        ("glossary_add", 3, "shop/refunds", 7, None, {"keyword": "refund"}, {}),
        ("create", 3, "shop/refunds", 1, None, {"content": texts[-4][2], "glossary_keywords": []}, {}),
        ("create", 7, "staging/port", 1, None, {"content": "Its port is 81."}, {}),
        ("delete", 6, "staging", 8, {"priority": "4"}, None, {"deprecated_node_uuids": [uuid(6), uuid(7)]}),
    ]
    tables = {
        "nodes": [{"uuid": uuid(number), "created_at": at(0)} for number in {text[1] for text in texts}],
        "memories": [
            {"id": str(key), "node_uuid": uuid(node), "content": content, "deprecated": old, "created_at": at(second)}
            for key, node, content, old, second in texts
        ],
        "edges": [
            {"id": str(row[0]), "parent_uuid": uuid(0), "child_uuid": uuid(row[0]), "priority": row[4]} for row in live
        ],
        "paths": [
            {"domain": "project", "path": "store", "edge_id": 2, "created_at": at(9)},
            *({"domain": row[1], "path": row[2], "edge_id": row[0], "created_at": at(1)} for row in reversed(live)),
        ],
        "glossary_keywords": [{"id": "1", "keyword": "refund", "node_uuid": uuid(3)}],
        "app_settings": [
            {"key": "embedding.api_key", "value": {"value": "old-key"}},
            {"key": "recall.display.min_display_score", "value": {"value": 0.1}},
            {"key": "lifecycle.prompt_recall.preamble", "value": {"value": "Open it first."}},
        ],
        "memory_events": [
            {"id": str(key), "event_type": kind, "node_uuid": uuid(node), "domain": "project", "path": path}
            | {"created_at": at(second), "before_snapshot": before, "after_snapshot": after, "details": details}
            for key, (kind, node, path, second, before, after, details) in enumerate(events)
        ],
    }
    stats = {name: len(rows) for name, rows in tables.items()}
    return {"format": "lore-backup-v1", "created_at": at(59), "tables": tables, "stats": stats}
