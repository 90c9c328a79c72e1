import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.demo import DEMO_FILE, load_demo
from memories.index.words import words
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds, among_others
from tests.support.worker import catch_up

DEMO = [json.loads(line) for line in DEMO_FILE.read_text(encoding="utf-8").splitlines()]


def candidate(api, prompt, uri):
    return next(row for row in api.recall(prompt)["candidates"] if row["uri"] == uri)


def test_the_parts_add_up_to_the_score(api, model):
    among_others()
    for row in api.recall("how do we roll back a deploy?")["candidates"]:
        assert row["parts"].keys() == {
            "meaning",
            "words",
            "glossary",
            "likely_prompts",
            "examples",
            "agreement",
            "rivals",
            "place",
            "priority",
            "project",
            "base",
        }
        assert row["score"] == pytest.approx(1 / (1 + math.exp(-sum(row["parts"].values()))))


def test_the_owner_can_scale_a_part(api, model):
    add_refunds(api)
    catch_up()
    before = candidate(api, REFUNDS_PROMPT, REFUNDS)["parts"]
    api.configure({"recall.weights.glossary": 2})
    assert candidate(api, REFUNDS_PROMPT, REFUNDS)["parts"] == pytest.approx(
        before | {"glossary": 2 * before["glossary"]}
    )


def test_priority_reorders_what_is_shown_and_never_forces_anything_in(api):
    api.create("notes://1", "The kestrel nests in the tower.", priority=5)
    api.create("notes://2", "A kestrel hunts over our long meadow each morning.", priority=0)
    plain = api.scores("kestrel", min_display_score=1)
    assert plain["notes://1"] > plain["notes://2"]
    api.configure({"recall.bonus.priority_base": 0.5, "recall.bonus.priority_step": 0.1})
    assert api.shown("kestrel", min_display_score=plain["notes://2"] - 1e-6) == ["notes://2", "notes://1"]
    assert api.shown("kestrel", min_display_score=plain["notes://2"] + 1e-6) == ["notes://1"]


def test_the_threshold_and_the_number_of_lines_come_from_the_settings_or_the_call(api, model):
    among_others()
    prompt = "how do we deploy to production?"
    api.configure({"recall.display.min_display_score": 0, "recall.display.max_display_items": 5})
    assert len(api.shown(prompt)) == 5
    assert api.shown(prompt, min_display_score=1) == []
    assert len(api.recall(prompt, limit=1, max_display_items=4)["candidates"]) == 4


@pytest.mark.parametrize("embedder", ["model", None])
def test_adding_a_glossary_term_from_the_prompt_never_lowers_a_score_or_hides_the_memory(api, request, embedder):
    load_demo()
    if embedder:
        request.getfixturevalue(embedder)
        catch_up()

    @settings(max_examples=60)
    @given(st.data())
    def check(data):
        memory, other = data.draw(st.sampled_from(DEMO)), data.draw(st.sampled_from(DEMO))
        prompt = data.draw(
            st.sampled_from(
                [memory["disclosure"], memory["content"][:60], f"{memory['disclosure']} {other['disclosure']}"]
            )
        )
        start = data.draw(st.integers(0, len(prompt) - 1))
        term = data.draw(st.sampled_from([*words(prompt), prompt[start : start + 12].strip() or prompt[:5]]))
        uri, before = memory["uri"], api.recall(prompt, limit=24)
        api.update(uri, glossary_add=[term])
        after = api.recall(prompt, limit=24)
        api.update(uri, glossary=memory["glossary"])

        old, new = ({row["uri"]: row for row in reply["candidates"]} for reply in (before, after))
        assert new[uri]["score"] >= old[uri]["score"] - 1e-6
        assert new[uri]["verdict"] == "shown" or old[uri]["verdict"] != "shown"

    check()
