import pytest

from access.acting import acting_as
from memories.history import Author
from memories.models import Change, Node
from memories.undo.services import undo
from tests.support.api import at_once, refused
from tests.support.people import add_teammate


@pytest.mark.parametrize(("priority", "cap"), [(0, 5), (1, 15)])
def test_the_cap_holds_under_concurrent_creates_and_updates(api, priority, cap):
    def write(number):
        if number % 2:
            return api.try_create(f"new://{number}", priority=priority)
        return api.node("PUT", f"old://{number}", {"priority": priority})

    for number in range(0, 24, 2):
        api.create(f"old://{number}")
    statuses = [reply.status_code for reply in at_once(write, range(24))]
    assert (statuses.count(200), statuses.count(422)) == (cap, 24 - cap)
    assert Node.objects.filter(priority=priority).count() == cap


@pytest.fixture
def full(api):
    for number in range(5):
        api.create(f"notes://{number}", priority=0)


def test_a_full_level_gives_the_count_and_whom_to_demote(api, full):
    detail = refused(api.try_create("notes://more", priority=0), 422)
    assert "5 of 5" in detail
    assert "demote one of: notes://0" in detail


def test_a_holder_can_still_be_edited_and_demoting_it_frees_a_place(api, full):
    api.update("notes://0", priority=0, content="edited")
    api.update("notes://1", priority=2)
    assert api.try_create("notes://more", priority=0).status_code == 200


def test_boot_nodes_are_exempt_and_not_counted(api, full):
    api.create("core://agent", priority=0)
    api.node("DELETE", "notes://0")
    assert api.try_create("notes://more", priority=0).status_code == 200


def test_the_caps_can_be_turned_off(api, full):
    api.configure({"policy.priority_budget_enabled": False})
    assert api.try_create("notes://more", priority=0).status_code == 200


@pytest.fixture
def other(api):
    teammate = add_teammate("other")
    for number in range(15):
        teammate.api.create(f"personal://theirs_{number}", priority=1)
    return teammate


def test_the_caps_count_and_name_only_what_one_person_sees(api, other):
    for number in range(15):
        api.create(f"{'notes' if number % 2 else 'personal'}://{number}", priority=1)
    detail = refused(api.try_create("notes://more", priority=1), 422)
    assert "15 of 15" in detail
    assert "theirs" not in detail
    assert "22 of 15" in refused(other.api.try_create("personal://more", priority=1), 422)
    other.api.update("personal://theirs_0", content="One who is over a cap can still edit.")


def test_sharing_a_personal_memory_needs_a_place(api, other):
    assert other.api.move("personal://theirs_0", "notes://theirs_0").status_code == 200
    api.create("notes://more", priority=1)
    assert "is full" in refused(other.api.move("personal://theirs_1", "notes://theirs_1"), 422)


def test_undoing_a_move_from_shared_to_personal_needs_a_place(api):
    member = add_teammate("member")
    for number in range(15):
        api.create(f"notes://{number}", priority=1)
    member.api.move("notes://0", "personal://mine")
    move = Change.everyones.latest("pk")
    api.create("notes://more", priority=1)
    with acting_as(member.person.pk):
        plan = undo(Change.objects.filter(pk=move.pk), Author("member"))
    assert "Priority 1 is full" in {str(left.uri): left.reason for left in plan.left}["notes://0"]
    assert (member.api.exists("notes://0"), member.api.exists("personal://mine")) == (False, True)
