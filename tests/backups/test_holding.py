from backups.folder import BackupKind
from backups.services import back_up


def test_a_purge_names_the_backups_that_hold_the_memory_or_its_history(api, owner):
    api.create("p://other")
    earlier = back_up(BackupKind.MANUAL).filename
    address = f"/memories/{api.create('p://a')['node_uuid']}/purge"
    live = back_up(BackupKind.MANUAL).filename
    api.node("DELETE", "p://a")
    deleted = back_up(BackupKind.MANUAL).filename
    asked = owner.get(address)
    done = owner.post(address, {"seal": asked.context["doomed"].seal, "sure": "on"}, follow=True)
    for page in (asked, done):
        assert [name in page.text for name in (earlier, live, deleted)] == [False, True, True]
