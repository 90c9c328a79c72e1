import pytest

from tests.memories.followed.library import ROLLBACK, SECTION, follow
from tests.support.worker import catch_up

PROMPT = "how do I roll back a release with kubectl rollout undo"


@pytest.mark.parametrize(
    ("project", "is_candidate"), [("shop", True), ("Shop", True), ("", False), ("blog", False), ("shop-admin", False)]
)
def test_docs_are_recalled_only_in_their_own_project(api, project, is_candidate):
    follow(api)
    assert (SECTION in api.scores(PROMPT, project=project)) is is_candidate


def test_the_docs_of_others_take_no_candidates_place(api, model):
    follow(api, deploy={f"step_{n}": f"{PROMPT} in region {n}" for n in range(60)})
    api.create("project://blog", "")
    api.create("core://releases", "A bad release is taken back by deploying the previous tag.")
    catch_up()
    assert set(api.scores(PROMPT, project="blog")) - {"project://blog", "project://shop"} == {"core://releases"}


def test_a_search_from_no_project_finds_all_docs_and_one_from_a_project_only_its_own(api):
    follow(api)
    follow(api, "blog", deploy={"rollback": f"{ROLLBACK} The blog has no staging."})
    api.start("s1", dir_name="shop")
    assert {SECTION, SECTION.replace("shop", "blog")} <= set(api.found(PROMPT))
    assert [uri for uri in api.found(PROMPT, session_id="s1") if "rollback" in uri] == [SECTION]


def test_a_line_and_a_result_name_the_file_and_line(api):
    follow(api)
    api.start("s1", dir_name="shop")
    assert f"| {SECTION} | deploy.md:3 · " in api.prompt(PROMPT)
    assert api.recall(PROMPT, project="shop")["items"][0]["source"] == "deploy.md:3"
    assert api.search(PROMPT)[0]["source"] == "deploy.md:3"


def test_trying_a_prompt_on_a_section_starts_in_its_project(api, owner):
    follow(api)
    assert owner.get("/recall", {"memory": SECTION}).context["form"].initial["project"] == "shop"


def test_a_files_sections_come_in_its_order(api):
    follow(api, deploy={"start": "Tag it.", "end": "Tell the channel."})
    assert [uri.rpartition("/")[2] for uri in api.children("project://shop/repo/deploy")] == ["start", "end"]


def test_a_session_starts_with_no_line_for_a_section_that_names_the_agent(api, model):
    follow(api, agents={"claudecode": "The claudecode plugin of the shop is built by the claudecode job."})
    catch_up()
    api.configure({"recall.display.min_display_score": 0})
    assert api.shown("claudecode", project="shop")[0].startswith("project://shop/repo/")
    assert "| project://shop/repo/" not in api.start("s1", dir_name="shop")
