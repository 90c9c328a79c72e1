"""A small bilingual library to try recall on."""

import json
from pathlib import Path

from django.utils.translation import gettext as _

from common.errors import Conflict
from memories.history import Author
from memories.models import Node
from memories.services import Draft, create_memories, delete_memory, writing
from memories.uris import Uri

DEMO_FILE = Path(__file__).parent / "data" / "demo.jsonl"
DEMO_TOP = Uri("demo", "pedalo")
AUTHOR = Author("lore demo")


@writing()
def load_demo() -> int:
    """Add the demo memories that are missing, and return how many that was."""
    present = {node.uri for node in Node.objects.subtree(DEMO_TOP).addresses()}
    drafts = [draft for uri, draft in _drafts().items() if uri not in present]
    return len(create_memories(drafts, AUTHOR)) if drafts else 0


@writing()
def remove_demo() -> int:
    present = {node.uri for node in Node.objects.subtree(DEMO_TOP).addresses()}
    if own := present - _drafts().keys():
        raise Conflict(
            _("%(uri)s is not part of the demo. Move it out, or delete it, first.") % {"uri": min(own).quoted}
        )
    if present:
        delete_memory(DEMO_TOP, AUTHOR)
    return len(present)


def _drafts() -> dict[Uri, Draft]:
    rows = [json.loads(line) for line in DEMO_FILE.read_text(encoding="utf-8").splitlines()]
    return {uri: Draft(uri.parent, uri.title, **row) for row in rows if (uri := Uri.parse(row.pop("uri")))}
