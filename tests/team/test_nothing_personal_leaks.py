import re
from urllib.parse import urlencode

import pytest
from django.db import transaction

from access.acting import FIRST_PERSON, NOBODY, acting_as
from access.models import Person
from access.people import person_of
from common.db.sql import fetch
from tests.support.people import Teammate, add_teammate
from tests.team.planting import KINDS, MARKER, PROJECT, dream, plant, rows_of
from tests.team.walking import Visit, api_calls, crawl, guesses, page_addresses, routes, text_of, tool_calls

OWNERS_BACKUP = ("backups/export", "backups/<str:filename>/download", "api/backup")
# The one link that may lead to a refusal, which tells an owner how that person gets a new password.
PASSWORD_ADVICE = "admin/auth/user/<id>/password/"
# They end a session, or a person, on purpose.
FAREWELLS = re.compile("sign-out|admin/logout|people/.*remove")


@pytest.fixture
def first(api, owner, django_user_model):
    assert person_of(django_user_model.objects.get()).pk == FIRST_PERSON
    return Teammate(Person.objects.get(pk=FIRST_PERSON), api, owner)


@pytest.fixture
def llm(api, endpoint, new_endpoint):
    llm = new_endpoint(route="/v1/chat/completions")
    api.configure({"view_llm.base_url": llm.url, "view_llm.model": "m", "dream.enabled": False})
    return llm


@pytest.mark.parametrize("who_looks", ["the first owner", "a member"])
def test_a_second_person_finds_no_marker_on_any_route_tool_or_page(first, llm, who_looks):
    member = add_teammate("member")
    author, other = (member, first) if who_looks == "the first owner" else (first, member)
    with acting_as(NOBODY):
        planted = plant(author, llm)
        dream(first)
    starts = [Visit(address) for address in page_addresses(planted)]
    pages, forms, forbidden = crawl(author.console, starts)
    left_off = re.search(r"left-off://\d+", author.api.start("a-later-conversation", **PROJECT))[0]
    seen_by_author = "".join([*pages.values(), author.api.tool("lore_get_node", uri=left_off)])
    assert set(MARKER.findall(seen_by_author)) == {f"zqxjvk{kind}" for kind in KINDS}

    walk = Walk(author, other)
    own_pages, own_forms, own_forbidden = crawl(other.console, starts)
    for visit, text in own_pages.items():
        walk.read(visit.route, repr(visit), text)
    query = urlencode({name: value for name, value in next(guesses(planted)).items() if name != "prompt"})
    guessed = {visit.route: Visit(f"{visit.address.partition('?')[0]}?{query}") for visit in starts}
    for visit in dict.fromkeys([*pages, *guessed.values(), *forms, *own_forms]):
        if visit not in own_pages and not (visit.form and FAREWELLS.match(visit.route)):
            walk.send(visit.route, visit.make, other.console, asked=repr(visit))
    schema = other.api.ok("GET", "/schema")
    walk.read("api/schema", "", repr(schema))
    for method, route, body, query in api_calls(schema, planted):
        walk.send(f"api{route}", other.api.send, method, route, body, **query)
    for params, runtime in tool_calls(other.api, planted, [left_off]):
        walk.send("api/mcp", other.api.rpc, "tools/call", params, client_type=runtime)

    assert walk.leaks == {}
    assert set(routes()) - walk.routes == set()
    assert {link: page for link, page in (forbidden | own_forbidden).items() if link.route != PASSWORD_ADVICE} == {}


class Walk:
    def __init__(self, author, other):
        self.author, self.other, self.theirs = author, other, rows_of(author.person)
        self.leaks, self.routes = {}, set()

    def read(self, route, asked, text):
        """A reply may repeat what it was asked."""
        self.routes.add(route)
        found = set(MARKER.findall(text)) - set(MARKER.findall(asked))
        if found and not (route in OWNERS_BACKUP and self.other.person.is_owner):
            self.leaks[asked] = found

    @transaction.atomic
    def send(self, route, request, *arguments, asked="", **options):
        """And roll it back, so that each request meets the whole of what was planted."""
        asked = asked or repr((arguments, options))
        self.read(route, asked, text_of(request(*arguments, **options)))
        if fetch("select pg_current_xact_id_if_assigned()")[0][0]:  # it wrote something
            assert rows_of(self.author.person) == self.theirs, asked
        transaction.set_rollback(True)
