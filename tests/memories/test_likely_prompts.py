import pytest
from django.urls import reverse

from backups.restoring import restore_backup
from common.errors import Invalid
from memories.history import Author
from memories.models import Node, Revision
from memories.services import Draft, Edit, create_memory, update_memory
from memories.splitting import split_memory
from memories.transfer.notes import NoteReader, write_note
from memories.undo.services import restore_version
from memories.uris import Uri
from tests.backups.support import take_snapshot

AUTHOR = Author("test")
URI = Uri.parse("core://deploy")
PROMPTS = ["push this live", "发布到线上"]


def create(prompts=PROMPTS, content="Run make release."):
    return create_memory(Draft(URI.parent, URI.title, content, "When deploying", likely_prompts=prompts), AUTHOR)


def stored():
    return Node.objects.at([URI]).get().likely_prompts


def test_they_are_tidied_and_kept_until_replaced(api):
    create(["push\nthis live ", "", "push this live", "发布到线上"])
    update_memory(URI, Edit(append="Then watch the graphs."), AUTHOR)
    assert stored() == PROMPTS
    update_memory(URI, Edit(likely_prompts=["ship it"]), AUTHOR)
    assert [row.likely_prompts for row in Revision.objects.order_by("version")] == [PROMPTS, PROMPTS, ["ship it"]]
    restore_version(Node.objects.get().uuid, 1, AUTHOR)
    assert stored() == PROMPTS


@pytest.mark.parametrize(
    ("prompts", "cause"),
    [
        ([f"prompt {number}" for number in range(9)], "9 likely prompts, and the limit is 8"),
        (["long " * 101], "over 500 characters"),
        (["log in with ghp_" + "a1B2c3D4e5F6" * 3], "holds a credential"),
    ],
)
def test_unfit_ones_are_refused(api, prompts, cause):
    with pytest.raises(Invalid, match=cause):
        create(prompts)
    assert not Node.objects.exists()


def test_the_writer_is_asked_for_them_and_whether_they_still_fit(api):
    assert "no likely prompts" in create([]).warnings[0]
    assert not update_memory(URI, Edit(content="Run make ship.", likely_prompts=PROMPTS), AUTHOR).warnings
    assert not update_memory(URI, Edit(priority=3), AUTHOR).warnings
    (warning,) = update_memory(URI, Edit(content="Ask Ana to release."), AUTHOR).warnings
    assert "still fit" in warning
    assert all(prompt in warning for prompt in PROMPTS)


def test_a_backup_needs_a_newer_server_only_once_it_holds_some(api):
    create([])
    assert take_snapshot().version == 1
    update_memory(URI, Edit(likely_prompts=PROMPTS), AUTHOR)
    backup = take_snapshot()
    update_memory(URI, Edit(likely_prompts=[]), AUTHOR)
    assert (backup.version, take_snapshot().version) == (3, 3)  # the history still has them
    restore_backup(backup)
    assert stored() == PROMPTS


def test_they_come_back_from_markdown(api):
    prompts = [*PROMPTS, 'why: "no", #1', "- yes"]
    assert NoteReader("deploy.md", write_note(create(prompts).node), []).read("deploy").likely_prompts == prompts


def test_a_split_hands_each_to_its_part(api):
    node = create(["how do I release", "rollback now"], "Run make release.\n\nA rollback takes a minute.").node
    child = Draft(URI, "back", "A rollback takes a minute.", "When it broke")
    family = split_memory(node.uuid, Edit(content="Run make release."), [child], AUTHOR)
    assert [member.likely_prompts for member in family] == [["how do I release"], ["rollback now"]]


def test_an_agent_writes_and_reads_them_and_filler_does_not_clear_them(api):
    uri = str(URI)
    api.tool("lore_create_node", uri=uri, content="Run make.", priority=2, glossary=[], likely_prompts=PROMPTS)
    assert "Likely prompts: push this live | 发布到线上" in api.tool("lore_get_node", uri=uri)
    assert "still fit" in api.tool("lore_update_node", uri=uri, append="Then wait.", likely_prompts=[])
    assert api.read(uri)["likely_prompts"] == PROMPTS
    api.tool("lore_update_node", uri=uri, likely_prompts=[])
    assert stored() == []


def test_the_console_takes_one_a_line(api, owner):
    node = create([]).node
    form = {"content": node.content, "priority": 2, "version": 1, "likely_prompts": "push this live\r\n\r\n<b>ship"}
    page = owner.post(reverse("memory_edit", args=[node.uuid]), form, follow=True).content.decode()
    assert stored() == ["push this live", "<b>ship"]
    assert "<div>&lt;b&gt;ship</div>" in page
