import pytest

from tests.support.libraries import among_others

PROMPT = "how do we deploy?"


def add_project(api, name, tool):
    api.create(f"project://{name}", f"The {name} repository.")
    api.create(
        f"project://{name}/deploy", f"Deploy by running {tool}.", disclosure="When deploying", glossary=["deploy"]
    )


@pytest.fixture(autouse=True)
def twins(api, model):
    add_project(api, "shop", "make release")
    add_project(api, "my_blog", "make publish")
    among_others()


@pytest.mark.parametrize(
    ("name", "project"),
    [
        ("shop", "shop"),
        ("project://shop", "shop"),
        ("My-Blog", "my_blog"),
        ("MyBlog", "my_blog"),
        ("shop-hotfix", "shop"),
    ],
)
def test_the_project_at_hand_comes_before_its_twin(api, name, project):
    assert api.shown(PROMPT, project=name)[0] == f"project://{project}/deploy"


def test_a_session_remembers_the_project_that_it_started_in(api):
    api.start("s1", dir_name="checkout-2", repo_name="shop")
    api.start("s2", dir_name="my_blog")
    api.start("s2")  # resumed by a host that names no project
    assert api.prompt(PROMPT, "s1").splitlines()[1].split(" | ")[1] == "project://shop/deploy"
    assert api.prompt(PROMPT, "s2").splitlines()[1].split(" | ")[1] == "project://my_blog/deploy"


def test_a_project_that_the_prompt_names_wins(api):
    assert api.shown("how do we deploy my blog?", project="shop")[0] == "project://my_blog/deploy"


def test_an_unknown_project_changes_nothing(api):
    assert api.scores(PROMPT, project="elsewhere") == api.scores(PROMPT)


def test_many_twins_do_not_crowd_out_the_one_at_hand(api):
    for number in range(30):
        add_project(api, f"site{number}", "it")
    among_others()
    assert api.shown(PROMPT, project="shop")[:1] == ["project://shop/deploy"]


def test_a_word_that_the_project_at_hand_uses_does_not_set_it_aside(api):
    add_project(api, "api", "make ship")
    api.update("project://shop/deploy", content="Deploy by running make release, also after a Stripe API change.")
    among_others()
    assert api.shown("how do we deploy the Stripe API change?", project="shop")[0] == "project://shop/deploy"


def test_only_keeps_other_projects_out_of_session_start_and_of_every_prompt(api):
    api.update("project://my_blog/deploy", content="Deploy the blog by running make publish.")
    assert "my_blog" not in api.start("s1", dir_name="my_blog", uri="project://shop", mode="only")
    assert "my_blog" not in api.prompt("how do we deploy my blog?", "s1")
    assert "project://shop/deploy" in api.prompt(PROMPT, "s1")
    assert "| project://" not in api.start("s2", dir_name="shop-admin", mode="only") + api.prompt(PROMPT, "s2")


def test_the_remote_decides_over_the_folder(api):
    api.start("s1", dir_name="shop", repo_name="my-blog")
    assert api.shown(PROMPT, session_id="s1")[0] == "project://my_blog/deploy"
    assert "- project://shop" not in api.start("s2", dir_name="shop", repo_name="my-blog", mode="only")


def test_a_submodule_belongs_to_its_superproject_unless_it_has_a_project(api):
    api.start("s1", dir_name="theme", repo_name="theme", superproject_names=["my-blog", "shop"])
    api.start("s2", dir_name="shop", superproject_names=["my-blog"])
    assert api.shown(PROMPT, session_id="s1")[0] == "project://my_blog/deploy"
    assert api.shown(PROMPT, session_id="s2")[0] == "project://shop/deploy"
