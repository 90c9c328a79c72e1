from backups.restoring import restore_backup
from memories.history import Author
from memories.models import Node
from memories.transfer.notes import NoteReader, write_note
from memories.undo.services import restore_version
from tests.backups.support import take_snapshot
from tests.support.api import refused

URI = "core://billing"
PATHS = ["src/billing/**", "*.{ts,tsx}"]


def test_they_are_written_over_rest_and_mcp_and_kept_in_history(api):
    api.create(URI, paths=[*PATHS, " ", PATHS[0]])
    api.tool("lore_update_node", uri=URI, likely_prompts=["why no invoice"], paths=[])
    assert api.read(URI)["paths"] == PATHS
    assert "Paths: src/billing/**, *.{ts,tsx}" in api.tool("lore_get_node", uri=URI)
    api.tool("lore_update_node", uri=URI, paths=["lib/**"], likely_prompts=[])
    assert (api.read(URI)["paths"], api.read(URI)["likely_prompts"]) == (["lib/**"], ["why no invoice"])
    restore_version(Node.objects.get().uuid, 1, Author("test"))
    assert api.read(URI)["paths"] == PATHS


def test_too_many_are_refused(api):
    assert "33 paths" in refused(api.try_create(URI, paths=[f"{number}/**" for number in range(33)]), 422)


def test_they_come_back_from_a_backup_and_from_markdown(api):
    api.create(URI, paths=PATHS)
    backup = take_snapshot()
    api.update(URI, paths=[])
    restore_backup(backup)
    assert (backup.version, api.read(URI)["paths"]) == (3, PATHS)
    assert NoteReader("billing.md", write_note(Node.objects.get()), []).read("billing").paths == PATHS
