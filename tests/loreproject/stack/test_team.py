"""Two web servers and two workers that share only PostgreSQL and Redis, all started at once on an empty database."""

import re
from collections import Counter

import httpx
import pytest

from common.db.locks import Lock
from loreproject.stack.address import Address
from loreproject.stack.servers import answers
from providers.embedders.base import DEFAULT_MODEL
from providers.embedders.local import LocalEmbedder
from tests.support.endpoint import HANG
from tests.support.stack import LiveApi, Stack, eventually, survivors
from tests.support.team import new_team

PROMPT, URI = "how do we deploy to production?", "notes://deploy"
ACCOUNT = {"username": "owner", "password1": "a long password", "password2": "a long password"}


def is_up(web):
    assert web.process.poll() is None, web.output
    return answers(Address("127.0.0.1", int(web.environment["LORE_PORT"])))


@pytest.fixture(scope="module")
def team(django_db_modify_db_settings):
    LocalEmbedder(DEFAULT_MODEL).prepare()
    with new_team() as team:
        team.webs, team.workers = [team.join("web") for _ in range(2)], [team.join("worker") for _ in range(2)]
        eventually(lambda: all(map(is_up, team.webs)), 300)
        (team.first,) = (web for web in team.webs if web.home.token_file.exists())
        team.apis = [LiveApi(web.url, team.first.client().token) for web in team.webs]
        team.apis[0].create(URI, "We deploy to production on Tuesdays.", disclosure="When deploying to production")
        eventually(team.apis[1].is_healthy)
        yield team


def test_each_answers_with_the_one_first_token_and_the_other_s_memories(team):
    assert [api.shown(PROMPT) for api in team.apis] == [[URI], [URI]]
    assert [str(web.home.token_file) in web.output for web in team.webs] == [web is team.first for web in team.webs]
    assert not any("Traceback" in member.output for member in team.webs + team.workers)


def test_a_setting_changed_on_one_holds_on_the_other_at_once(team):
    key = "recall.display.min_display_score"
    team.apis[0].configure({key: 1.0})
    assert team.apis[1].shown(PROMPT) == []
    team.apis[1].ok("POST", "/settings/reset", {"keys": [key]})
    assert team.apis[0].shown(PROMPT) == [URI]


def test_either_link_works_on_either_server_once_and_so_does_the_session(team):
    links = [re.search(r"/setup/account\S+", web.output)[0] for web in team.webs]
    one, other = (web.url for web in team.webs)
    with httpx.Client(trust_env=False) as browser:
        assert [browser.get(one + link).status_code for link in links] == [200, 200]
        browser.post(other + links[0], data=ACCOUNT | {"csrfmiddlewaretoken": browser.cookies["lore_csrf"]})
        assert [browser.get(f"{url}/memories").status_code for url in (one, other)] == [200, 200]
        assert browser.get(one + links[1]).status_code == 302


def a_survivor_takes_up_work_that_no_message_announces(team):
    workers = f"select from pg_locks join pg_database on oid = database where classid = {Lock.WORKER.value}"
    eventually(lambda: len(team.query(f"{workers} and datname = 'team'")) == 2)
    team.query("update memories_storedterms set recipe = 0 returning 1")
    team.workers.pop().process.kill()
    eventually(team.apis[0].is_healthy)


def test_a_model_change_reaches_both_and_embeds_each_text_once(team, new_endpoint):
    endpoint = new_endpoint()
    team.apis[0].configure(endpoint.settings)
    eventually(lambda: team.apis[1].is_healthy() and team.apis[1].index()["model"] == endpoint.model)
    assert max(Counter(text for text in endpoint.texts if "deploy" in text and "production" in text).values()) == 1
    for number, api in enumerate(team.apis):
        assert URI in api.scores(prompt := f"when do we deploy release {number}?")
        assert prompt in endpoint.texts

    a_survivor_takes_up_work_that_no_message_announces(team)

    endpoint.fault = lambda request: HANG
    team.apis[0].create("notes://stuck", "A job hangs on this.")
    eventually(lambda: "A job hangs on this." in " ".join(endpoint.texts))
    for member in team.workers + team.webs:
        processes = member.descendants()
        member.process.terminate()
        assert (member.process.wait(10), survivors(processes), member.process.stdout.read()) == (0, [], b"")


@pytest.mark.parametrize("role", ["web", "worker"])
def test_a_missing_or_mistyped_variable_is_named(role):
    with Stack() as alone:
        assert "DATABASE_URL is not set" in alone.lore(role, status=1, REDIS_URL="redis://127.0.0.1")
        output = alone.lore(role, status=1, DATABASE_URL="postgresql:///lore", REDIS_URL="hush@localhost")
        assert ("REDIS_URL is not a URL" in output, "DATABASE_URL" in output, "hush" in output) == (True, False, False)
