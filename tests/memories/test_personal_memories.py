import pytest
from django.contrib.auth.models import User

from access.acting import FIRST_PERSON, acting_as
from access.models import Person
from common.errors import Forbidden
from memories.history import Author
from memories.index.models import Posting, StoredTerms
from memories.models import Change, Node, Revision
from memories.personal import copy_personal_memories, erase_personal_memories, export_personal_memories
from memories.services import Draft, create_memories
from memories.uris import Uri
from tests.support.people import add_teammate


def test_what_was_one_persons_is_exported_and_erased_and_nothing_else(api):
    member = add_teammate("member")
    api.create("personal://diet", "Herons.")
    member.api.create("personal://diet", "Otters.")
    member.api.create("personal://diet/gone", "Badgers.")
    member.api.node("DELETE", "personal://diet/gone")
    with acting_as(member.person.pk):
        create_memories([Draft(Uri(domain, ""), "both", "Mixed.") for domain in ("notes", "personal")], Author("x"))

    archive = dict(export_personal_memories(member.person.pk))
    notes = [name for name in archive if name.endswith(".md")]
    assert notes == ["memories/personal/both.md", "memories/personal/diet.md"]
    assert b"Otters." in archive[notes[1]]

    erase_personal_memories(member.person.pk)
    member.person.delete()
    for model in (Node, Revision):
        assert sorted(model.everyones.values_list("content", flat=True)) == ["Herons.", "Mixed."]
    assert (Change.everyones.count(), StoredTerms.objects.count()) == (2, 2)
    assert not Posting.objects.filter(term__contains="otter").exists()


def test_a_copy_of_the_old_memories_overwrites_nothing(api):
    api.create("preferences://user", "Answer in German.", priority=0)
    api.create("preferences://user/tabs", "Indent with tabs.")
    member = add_teammate("member")
    member.api.create("preferences://user", "Answer in French.")
    with acting_as(member.person.pk):
        assert [copy_personal_memories(FIRST_PERSON) for _ in range(2)] == [1, 0]
    assert member.api.read("preferences://user")["content"] == "Answer in French."
    assert member.api.children("preferences://user") == ["preferences://user/tabs"]
    member.api.update("preferences://user/tabs", content="Spaces.")
    assert api.read("preferences://user/tabs")["content"] == "Indent with tabs."


def test_the_memories_of_a_first_person_with_an_account_are_not_copied(api):
    api.create("preferences://user")
    Person.objects.filter(pk=FIRST_PERSON).update(account=User.objects.create_user("first"))
    with acting_as(add_teammate("member").person.pk), pytest.raises(Forbidden):
        copy_personal_memories(FIRST_PERSON)
