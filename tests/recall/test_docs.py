import pytest

from memories.demo import load_demo
from memories.index.models import TermCount
from memories.index.state import library_size
from memories.models import Node
from tests.memories.followed.library import ROLLBACK, ROOT, SECTION, follow
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

PROMPT = "how do I roll back a release of the storefront"
RETELLINGS = {
    f"told_{n}": f"{ROLLBACK} {end}" for n, end in enumerate(["Be quick.", "Then write it up.", "Ask first."])
}
FONTS = "Invoice fonts are embedded with Ghostscript, because printers lack the Garamond typeface."
OTHERS = {
    "fonts": FONTS,
    "lint": "Run the linter before each commit.",
    "logs": "Logs are kept for thirty days in the archive bucket.",
    "seeds": "Seed data comes from the fixtures folder.",
}


def rows(api, prompt, project="shop"):
    return {row["uri"]: row for row in api.recall(prompt, project=project)["candidates"]}


@pytest.mark.parametrize("project", ["tidepool", "shop", ""])
def test_docs_do_not_change_the_score_of_a_note(api, model, project):
    add_refunds(api)
    api.create("project://shop", "")
    catch_up()
    before = api.scores(REFUNDS_PROMPT, project=project)[REFUNDS]
    follow(api, refunds={f"step_{n}": f"Zephyrpay refunds in region {n} are approved on Fridays." for n in range(40)})
    catch_up()
    assert api.scores(REFUNDS_PROMPT, project=project)[REFUNDS] == pytest.approx(before)


def test_notes_and_other_docs_do_not_change_the_score_of_a_section(api, model):
    follow(api, deploy={"rollback": ROLLBACK} | OTHERS)
    catch_up()
    before = api.scores(PROMPT, project="shop")[SECTION]
    follow(api, "blog", deploy=RETELLINGS)
    load_demo()
    catch_up()
    assert api.scores(PROMPT, project="shop")[SECTION] == pytest.approx(before, abs=1e-6)


def test_sections_that_agree_bear_each_other_out_and_the_best_is_shown_once(api, model):
    follow(api, deploy={"rollback": ROLLBACK} | RETELLINGS | OTHERS)
    catch_up()
    best, *retold = list(rows(api, PROMPT).values())[:4]
    assert api.shown(PROMPT, project="shop") == [best["uri"]]
    assert best["parts"]["agreement"] > 0.1 > -best["parts"]["rivals"]
    assert [row["verdict"] for row in retold] == ["same_matter"] * 3


def test_a_prompt_about_two_matters_gets_a_section_for_each(api, model):
    follow(api, deploy={"rollback": ROLLBACK} | OTHERS)
    catch_up()
    prompt = "How do I roll back a release with kubectl? Why are invoice fonts embedded with Ghostscript?"
    assert set(api.shown(prompt, project="shop")) == {SECTION, f"{ROOT}/deploy/fonts"}


def test_the_words_of_docs_are_counted_while_they_are_there(api):
    follow(api)
    assert library_size() == Node.objects.count()
    api.move("project://shop", "project://store")
    assert list(TermCount.objects.filter(term__endswith="kubectl").values_list()) == [("store kubectl", 1)]
    api.node("DELETE", "project://store")
    assert not TermCount.objects.exists()
