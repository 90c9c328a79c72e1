import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from access.models import Scope
from access.runtimes import RUNTIMES
from access.tokens import issue_token
from agents.lasting import states_something_lasting
from analytics.hints import hint_tallies
from analytics.reports import start_of
from benchmarks.hints import prompts_in, remark_vectors
from tests.support.api import Api, at_once
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

RULE = "no, we never use npm here"
HINT = r"<save_hint>[^<>\n]+</save_hint>"


def passed(api, after_failures, **call):
    tool = {"kind": "command", "command": "make dist", "after_failures": after_failures, **call}
    return str(api.event("tool.done", session_id="s1", tool=tool)["host_output"]["value"])


def test_most_teaching_prompts_are_spotted_and_few_ordinary_ones():
    def share(prompts):
        vectors = remark_vectors(prompts)
        return sum(states_something_lasting(prompt, vectors.get(prompt)) for prompt in prompts) / len(prompts)

    assert share(prompts_in("held_out")) >= 0.75
    assert share(prompts_in("ordinary")) < 0.03


def test_a_remark_with_no_telling_words_is_known_by_its_meaning(api, model):
    remark = "Feature branches get rebased, not merged."
    api.create("p://a")
    assert not states_something_lasting(remark)
    assert re.search(HINT, api.prompt(remark))
    assert "save_hint" not in api.prompt("rebase on main and resolve the conflicts")


def test_another_models_vectors_are_not_read(api, endpoint):
    api.create("p://a")
    assert "save_hint" not in api.prompt("Feature branches get rebased, not merged.")
    assert re.search(HINT, api.prompt(RULE))


@pytest.mark.parametrize("rule", [RULE, "以后提交信息都用英文写"])
def test_only_what_was_typed_counts_however_much_is_pasted_beside_it(rule):
    paste = "2026-01-02 10:00:00 INFO request 17 took 20 ms\n" * 200
    for prompt in (rule.upper(), f"{rule}\n\n{paste}", f"{paste}\n{rule}", f"```\n{paste}```\n{rule}"):
        assert states_something_lasting(prompt)
    for prompt in (f"fix this\n```\n{paste}\n{rule}\n```", f'translate "{rule}"', f"> {rule}\n\nreply to this"):
        assert not states_something_lasting(prompt)


def test_every_runtime_gets_one_line_that_is_no_recall_block(api):
    for runtime in RUNTIMES:
        output = str(api.event("prompt.submit", runtime, session_id=runtime, prompt=RULE)["host_output"])
        assert len(re.findall(HINT, output)) == 1
        assert not re.search("<recall|escaped", output)


def test_it_follows_the_block_and_names_a_close_memory_even_if_that_is_held_back(api, model):
    add_refunds(api)
    catch_up()
    prompt = f"{REFUNDS_PROMPT} From now on, ask me first."
    assert re.search(rf"</recall>\n\n<save_hint>.+ update {REFUNDS} ", api.prompt(prompt))
    api.tool("lore_get_node", uri=REFUNDS, session_id="s1")
    assert f"update {REFUNDS} " in api.prompt(prompt)
    assert "update" not in api.prompt(RULE)


def test_a_conversation_gets_three_of_any_kind_even_across_a_compaction(api):
    assert re.search(HINT, passed(api, 2))
    api.start()
    texts = [*at_once(api.prompt, [RULE] * 4), api.prompt(RULE), api.prompt(RULE), passed(api, 2)]
    assert len(re.findall(HINT, "".join(texts))) == 2
    assert re.fullmatch(HINT, api.prompt(RULE, "s2"))


def test_a_command_gets_one_only_when_it_passes_after_repeated_failures(api):
    assert "save_hint" not in passed(api, 1) + passed(api, 2, failed=True)
    assert "kept failing" in passed(api, 3)


def test_none_comes_on_a_read_token_to_a_subagent_without_a_conversation_or_when_off(api):
    reader = Api(issue_token("reader", Scope.READ))
    assert "save_hint" not in reader.prompt(RULE) + passed(reader, 2) + api.prompt(RULE, "")
    assert not api.event("prompt.submit", session_id="s1", agent_id="a1", prompt=RULE)["has_output"]
    api.configure({"lifecycle.save_hints.enabled": False})
    assert "save_hint" not in api.prompt(RULE) + passed(api, 2)


def test_a_prompt_without_a_hint_does_not_query_for_one(api):
    with CaptureQueriesContext(connection) as queries:
        api.prompt("fix the failing test")
    assert len(queries) > 0
    assert not [query for query in queries if "savehint" in query["sql"]]


def test_analytics_gives_a_write_to_the_hint_just_before_it(api, owner):
    api.create("p://before", session_id="s1")
    for session_id in ("s1", "s1", "s2"):
        api.prompt(RULE, session_id)
    api.create("p://after", session_id="s1")
    assert [(tally.given, tally.followed) for tally in hint_tallies(start_of(1))] == [(3, 1)]
    assert "33%" in owner.get("/panels/analytics/memories").text
