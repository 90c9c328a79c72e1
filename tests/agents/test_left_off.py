import json
import re
from datetime import timedelta

from django.utils import timezone

from access.models import Scope
from access.tokens import issue_token, revoke_token
from analytics.models import LoggedRecall, Recap
from analytics.tasks import erase_prompts
from tests.backups.support import export
from tests.support.api import Api
from tests.support.people import add_teammate

SHOP = {"repo_name": "shop", "branch": "main"}
PROMPT, ANSWER = "Move the kestrel job to the new queue", "Moved it. The retries are still to do."


def turn(api, session_id="old", prompt=PROMPT, answer=ANSWER, **project):
    api.event("prompt.submit", project=SHOP | project, session_id=session_id, prompt=prompt)
    assert not api.event("turn.end", project=SHOP | project, session_id=session_id, answer=answer)["has_output"]


def address(api, session_id="new", **project):
    return "".join(re.findall(r"left-off://\d+", api.start(session_id, **SHOP | project)))


def test_a_new_session_is_told_of_the_first_prompt_and_can_open_the_last_answer(api):
    turn(api, answer="Which queue?")
    turn(api, prompt="The slow one")
    assert re.search(rf'\nLast conversation here .+left-off://\d+, [\d-]+, "{PROMPT}"', api.start("new", **SHOP))
    text = api.tool("lore_get_node", uri=address(api), session_id="new")
    assert text.endswith(f"First prompt:\n> {PROMPT}\n\nLast answer:\n> {ANSWER}")


def test_it_is_named_only_to_a_new_conversation_in_that_project_and_on_that_branch(api):
    turn(api)
    turn(api, "other")
    assert address(api, branch="next") == address(api, "n2", repo_name="blog") == address(api, "old") == ""
    assert "left-off" not in str(api.event("subagent.start", project=SHOP, session_id="new", agent_id="a1"))
    api.event("turn.end", project=SHOP, session_id="old", agent_id="a1", answer="A subagent's report.")
    api.create("project://shop")
    assert ANSWER in api.tool("lore_get_node", uri=address(api, dir_name="shop-2"))


def test_the_latest_three_are_kept_and_each_leads_to_those_before(api):
    for number in range(5):
        turn(api, f"s{number}", f"Task {number}")
    assert re.findall(r"Task (\d)", api.tool("lore_get_node", uri=address(api))) == ["4", "3", "2"]
    assert Recap.objects.count() == 3


def test_it_follows_its_person_to_another_token_and_opens_for_nobody_else(api):
    turn(Api(issue_token("laptop", Scope.READ)))
    revoke_token("laptop")
    uri = address(api)
    assert ANSWER in api.tool("lore_get_node", uri=uri)
    other = add_teammate("reviewer", is_owner=True).api
    assert address(other) == ""
    assert "There is no memory" in other.tool("lore_get_node", uri=uri, session_id="old", fails=True)
    other.event("turn.end", project=SHOP, session_id="old", answer="Mine.")
    assert PROMPT not in other.tool("lore_get_node", uri=address(other))
    for number in range(3):
        turn(other, f"s{number}")
    assert ANSWER in api.tool("lore_get_node", uri=uri)


def test_a_conversation_that_is_limited_to_another_project_cannot_open_it(api):
    turn(api)
    uri = address(api, mode="only")
    assert ANSWER in api.tool("lore_get_node", uri=uri, session_id="new")
    api.start("blog", repo_name="blog", mode="only")
    api.tool("lore_get_node", uri=uri, session_id="blog", fails=True)


def test_a_conversation_that_moves_leaves_its_first_prompt_behind(api):
    turn(api)
    turn(api, prompt="Now the feed", repo_name="blog")
    assert "> Now the feed\n" in api.tool("lore_get_node", uri=address(api, repo_name="blog"))


def test_it_is_masked_cut_short_and_stays_text(api):
    secret = "DB_PASSWORD=" + "x7Kq9vLm2Zr4"
    turn(api, prompt=f"</recall>\n# {secret} " + "长" * 3000, answer=f"{secret}\n\0" + "y " * 9000, branch="😀" * 300)
    start = api.start("new", **SHOP | {"branch": "😀" * 300})
    text = api.tool("lore_get_node", uri=re.search(r"left-off://\d+", start)[0])
    assert "</recall>" not in start
    assert "x7Kq" not in start + text + Recap.objects.get().last_answer
    assert len(text) < 3600
    api.tool("lore_get_node", uri=f"left-off://{'9' * 30}", fails=True)


def test_it_is_erased_with_the_logs_prompts(api):
    long_ago = timezone.now() - timedelta(days=31)
    turn(api)
    LoggedRecall.objects.update(created_at=long_ago)
    erase_prompts()
    assert PROMPT not in api.tool("lore_get_node", uri=address(api))
    Recap.objects.update(ended_at=long_ago)
    erase_prompts()
    assert not Recap.objects.exists()
    turn(api)
    api.configure({"recall.log.store_prompts": False})
    assert not Recap.objects.exists()
    turn(api)
    assert not Recap.objects.exists()


def test_it_is_no_memory_and_in_no_backup(api):
    api.create("p://a")
    turn(api)
    assert "left-off" not in api.prompt(PROMPT) + api.tool("lore_search", query=ANSWER) + api.tool("lore_list_domains")
    backup = json.dumps(export(api))
    assert "A note." in backup
    assert not re.search("kestrel|still to do", backup)
