import pytest
from django.urls import reverse

from access.acting import NOBODY, acting_as
from memories.proposals.models import RuleProposal
from memories.services import move_memory
from memories.uris import Uri
from recall.checks.forecast import forecast
from recall.checks.models import SavedCheck
from recall.checks.rerun import rerun_if_due, rerun_now
from settings_app.services import current_settings
from tests.recall.checks.support import OWNER, node, results, save
from tests.support.people import add_teammate
from tests.support.worker import catch_up

MINE, OURS = "personal://kestrels", "notes://kestrels"
PROMPT = "when do kestrels nest in the north tower"
NOTICE = "everyone on this server can see that prompt"


@pytest.fixture
def kestrels(api, endpoint, owner):
    owner.get(reverse("checks"))  # the only account becomes the first person's
    api.create(OURS, "Kestrels nest in the north tower until June.", glossary=["kestrels"])
    api.create(MINE, "I watch the tower when kestrels nest, from the north.", glossary=["kestrels", "north tower"])
    catch_up()


def scores():
    return list(SavedCheck.objects.order_by("pk").values_list("score", flat=True))


def test_a_check_on_a_personal_memory_is_seen_and_removed_by_its_person_alone(kestrels, owner):
    mate, check = add_teammate("mate", is_owner=True), save(PROMPT, MINE)

    assert PROMPT not in mate.console.get(reverse("checks")).text
    assert PROMPT not in mate.console.get(reverse("recall"), {"check": check.pk}).text
    mate.console.post(reverse("check_remove", args=[check.pk]))
    assert PROMPT in owner.get(reverse("checks")).text


def test_the_worker_judges_a_personal_check_as_its_person(kestrels):
    add_teammate("mate")
    save(PROMPT, MINE)
    with acting_as(NOBODY):
        assert (rerun_if_due(), rerun_if_due()) == (1, 0)
    assert rerun_if_due() == 0
    assert scores()[0] > 0


def test_a_shared_result_takes_in_personal_memories_only_while_there_is_one_person(kestrels, api):
    check = save(PROMPT, OURS)
    with acting_as(NOBODY):
        rerun_if_due()
    alone = scores()

    add_teammate("mate")
    assert rerun_if_due() == 1
    in_team = scores()
    rerun_now([check])
    assert scores() == in_team != alone

    api.tool("lore_delete_node", uri=MINE)
    results()
    assert scores() == pytest.approx(in_team)


def test_a_forecast_covers_no_check_of_another(kestrels):
    save(PROMPT, MINE)
    with acting_as(add_teammate("mate").person.pk):
        found = forecast(current_settings(), current_settings())
    assert (found.broken, found.mended, found.untried) == ([], [], 0)


def test_no_move_shares_a_check_that_was_not_shared(kestrels):
    save(PROMPT, MINE)
    save("tower", OURS)
    move_memory(Uri.parse(MINE), Uri.parse("notes://watching"), OWNER)
    move_memory(Uri.parse(OURS), Uri.parse("personal://nests"), OWNER)
    mate = add_teammate("mate")

    assert "deleted" not in dict(results()).values()
    assert PROMPT not in mate.console.get(reverse("checks")).text
    with acting_as(mate.person.pk):
        assert not SavedCheck.objects.exists()

    save(PROMPT, "notes://watching")
    assert PROMPT in mate.console.get(reverse("checks")).text
    assert SavedCheck.everyones.count() == 2


def test_only_a_team_is_told_that_a_check_shares_its_prompt(kestrels, api, owner):
    save(PROMPT, OURS)
    api.recall(PROMPT)
    pages = [reverse("checks"), reverse("log"), f"{reverse('recall')}?prompt={PROMPT}&memory={OURS}"]

    assert not any(NOTICE in owner.get(page).text for page in pages)
    add_teammate("mate")
    assert all(NOTICE in owner.get(page).text for page in pages)


def test_a_removed_person_takes_their_checks_along(kestrels):
    person = add_teammate("mate").person
    SavedCheck.objects.create(person=person, prompt=PROMPT, node_uuid=node(OURS).uuid, should=True)
    type(person).objects.filter(pk=person.pk).delete()
    assert not SavedCheck.everyones.exists()


def test_a_member_who_teaches_a_rule_keeps_the_check_while_the_example_waits(kestrels, api, owner):
    api.update(OURS, priority=0)
    form = {"node_uuid": node(OURS).uuid}
    page = add_teammate("mate").console.post(f"{reverse('check_teach')}?prompt=birds aloft", form, follow=True)
    assert "waits as a proposal" in page.text
    assert (SavedCheck.objects.get().prompt, node(OURS).examples) == ("birds aloft", [])

    owner.post(reverse("rule_decide", args=[RuleProposal.objects.get().pk]), {"decision": "approve"})
    assert (SavedCheck.objects.count(), node(OURS).examples) == (1, ["birds aloft"])
