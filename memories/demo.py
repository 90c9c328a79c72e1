"""A small bilingual library to try recall on."""

import json
from pathlib import Path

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
    drafts = []
    for line in DEMO_FILE.read_text(encoding="utf-8").splitlines():
        fields = json.loads(line)
        if (uri := Uri.parse(fields.pop("uri"))) not in present:
            drafts.append(Draft(uri.parent, uri.title, **fields))
    return len(create_memories(drafts, AUTHOR)) if drafts else 0


@writing()
def remove_demo() -> int:
    if count := Node.objects.subtree(DEMO_TOP).count():
        delete_memory(DEMO_TOP, AUTHOR)
    return count
