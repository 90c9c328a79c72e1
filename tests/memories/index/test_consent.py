"""Personal memories go to the view LLM only while their person agrees."""

import pytest
from django.db import connection

from access.acting import FIRST_PERSON, NOBODY, acting_as
from access.models import Person
from memories.index.llm.writer import write_due_views
from memories.index.models import WrittenViews
from memories.models import Node
from tests.memories.index.test_view_llm import ANSWER, answering, connect
from tests.support.people import add_teammate


@pytest.fixture
def llm(api, new_endpoint):
    return connect(api, new_endpoint)


@pytest.fixture
def other(llm):
    teammate = add_teammate("other")
    teammate.api.create("preferences://user", "A boot node needs none.")
    teammate.api.create("personal://1", "A zeppelin.")
    return teammate


def set_consent(teammate, agrees):
    Person.objects.filter(pk=teammate.person.pk).update(shares_with_llm=agrees)


def work():
    with acting_as(NOBODY):
        write_due_views()


def test_a_lone_persons_are_sent_as_before(api, llm):
    api.create("personal://1", "Kestrels nest up there.")
    work()
    assert (len(llm.requests), WrittenViews.objects.count()) == (1, 1)


def test_a_teammates_wait_for_their_consent(llm, other):
    work()
    assert not llm.requests
    set_consent(other, True)
    work()
    assert ["zeppelin" in str(request.body) for request in llm.requests] == [True]


def test_a_withdrawal_stops_it_within_a_long_memory(llm, other):
    def withdraw(request):
        set_consent(other, False)
        connection.close()
        return answering(ANSWER)(request)

    other.api.update("personal://1", content="A zeppelin flies.\n" * 2000)
    set_consent(other, True)
    llm.fault = withdraw
    work()
    assert (len(llm.requests), WrittenViews.objects.count()) == (1, 0)


@pytest.mark.parametrize("agrees", [False, True])
def test_enrich_asks_the_view_llm_only_with_consent(llm, other, agrees):
    set_consent(other, agrees)
    assert len(other.api.ok("POST", "/enrich/plan", {"view_llm": True})["batches"]) == agrees
    uuids = [str(Node.everyones.get(domain="personal").uuid)]
    other.api.ok("POST", "/enrich/view-llm", {"run": "enrich-1", "node_uuids": uuids})
    assert len(llm.requests) == agrees


def test_a_reply_that_repeats_the_memory_is_shown_to_nobody_else(api, llm, other):
    set_consent(other, True)
    llm.fault = lambda request: (500, {"error": "zeppelin"})
    work()
    error = api.ok("GET", "/health")["view_llm"]["error"]
    assert "500" in error
    assert "zeppelin" not in error


def test_another_endpoint_needs_everyone_elses_consent_again(api, llm, other, new_endpoint):
    def agreeing():
        return set(Person.objects.filter(shares_with_llm=True).values_list("pk", flat=True))

    set_consent(other, True)
    api.configure({"view_llm.model": "larger", "view_llm.base_url": f"{llm.url}/v1"})
    assert agreeing() == {FIRST_PERSON, other.person.pk}
    connect(api, new_endpoint)
    assert agreeing() == {FIRST_PERSON}
