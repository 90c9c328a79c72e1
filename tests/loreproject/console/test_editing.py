import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.models import Node, Revision
from memories.splitting import propose_split

FIELDS = {"content": "Typed text.", "disclosure": "When", "glossary": "a\r\nb", "priority": 2, "version": 1}


@pytest.fixture
def page(api):
    return "/memories/" + api.create("p://a", "One.\r\nTwo.", glossary=["a", "b"], disclosure="When")["node_uuid"]


def test_a_memory_is_created_edited_moved_and_deleted_in_the_owners_name(api, owner):
    owner.post("/memories/new", FIELDS | {"uri": "p://a"})
    page = f"/memories/{api.read('p://a')['node_uuid']}"
    owner.post(f"{page}/edit", FIELDS | {"content": "  Edited.\r\n"})
    owner.post(f"{page}/move", {"uri": "q://b"})
    assert (api.read("q://b")["content"], api.read("q://b")["glossary_keywords"]) == ("  Edited.\n", ["a", "b"])
    owner.post(f"{page}/delete", {"seal": owner.get(f"{page}/delete").context["seal"]})
    assert (Node.objects.count(), list(Revision.objects.values_list("change__actor", flat=True))) == (0, ["owner"] * 4)


def test_saving_an_untouched_form_changes_nothing(owner, page):
    owner.post(f"{page}/edit", FIELDS | {"content": "One.\r\nTwo."})
    assert Revision.objects.count() == 1


def test_a_stale_form_is_refused_keeps_what_was_typed_and_shows_the_other_edit(api, owner, page):
    api.update("p://a", content="An agent wrote this.")
    reply = owner.post(f"{page}/edit", FIELDS)
    assert all(text in reply.text for text in ("since you opened it", "Typed text.", "<ins>An agent wrote this.</ins>"))
    assert api.read("p://a")["content"] == "An agent wrote this."
    owner.post(f"{page}/edit", FIELDS | {"seen": reply.context["form"]["seen"].value()})
    assert api.read("p://a")["content"] == "Typed text."


def test_saving_again_keeps_what_the_other_edit_changed_and_this_one_did_not(api, owner, page):
    api.update("p://a", content="An agent wrote this.", glossary_add=["c"], disclosure="When\nsplit")
    owner.post(f"{page}/edit", FIELDS | {"content": "One.\r\nTwo.", "glossary": "a\r\nd", "seen": 2})
    node = api.read("p://a")
    assert (node["content"], node["disclosure"], node["glossary_keywords"]) == (
        "An agent wrote this.",
        "When\nsplit",
        ["a", "c", "d"],
    )


def test_delete_asks_again_if_there_is_more_to_lose_than_it_listed(api, owner, page):
    seal = owner.get(f"{page}/delete").context["seal"]
    api.create("p://a/new")
    assert (owner.post(f"{page}/delete", {"seal": seal}).context["count"], Node.objects.count()) == (2, 2)


def test_a_stale_boot_memory_is_refused_once(api, owner):
    api.create("core://soul", "Theirs.")
    reply = owner.post("/setup", {"core://soul": "Mine.", "initial-core://soul": ""})
    assert ("It now reads: Theirs." in reply.text, 'value="Theirs."' in reply.text) == (True, True)
    owner.post("/setup", {"core://soul": "Mine.", "initial-core://soul": "Theirs."})
    assert api.read("core://soul")["content"] == "Mine."


def test_a_form_that_is_too_large_says_so(owner):
    reply = owner.post("/recall", "prompt=" + "x" * 2_200_000, "application/x-www-form-urlencoded")
    assert (reply.status_code, "2 MB" in reply.text) == (413, True)


def test_what_was_typed_survives_the_memory_being_deleted(api, owner, page):
    api.node("DELETE", "p://a")
    assert all(
        text in owner.post(f"{page}/edit", FIELDS).text for text in ("was deleted", "Typed text.", 'value="p://a"')
    )


def test_a_refusal_is_an_error_on_the_form_in_the_users_language(owner):
    reply = owner.post("/memories/new", FIELDS | {"uri": "p://Bad"}, headers={"Accept-Language": "zh-CN"})
    assert (reply.status_code, "不是有效的标题" in reply.text, "Typed text." in reply.text) == (200, True, True)


def test_an_agents_text_stays_text_on_every_page(api, owner):
    attack = '<img src=x onerror=alert(1)> [x](javascript:alert(1)) ![y](http://127.0.0.1:9/y.png) `<b>` "kestrel'
    node_uuid = api.create("p://a", f"{attack}\n\n{attack}", disclosure=attack, glossary=[attack])["node_uuid"]
    query_id = api.recall(attack, session_id=attack)["event_log"]["query_id"]
    pages = ["/memories", "/memories?uri=p://", "/memories?uri=p://a", "/memories/search?q=kestrel", "/recall/log"]
    pages += [
        f"/recall?query_id={query_id}&memory=p://a",
        f"/recall?prompt=a+b&memory={attack}",
        f"/memories/{node_uuid}/split",
    ]
    for text in (
        owner.get(page).text for page in [*pages, f"/panels/history/{node_uuid}", f"/panels/index/{node_uuid}"]
    ):
        assert "&lt;img" in text
        assert not any(markup in text for markup in ("<img src=x", 'href="javascript', '<img src="http', "<b>`"))


@pytest.mark.parametrize(
    "page",
    [
        "/memories?uri=p://none",
        "/recall?run=x",
        "/recall?query_id=1",
        "/recall?prompt=%00",
        "/nothing",
        "/panels/settings/x",
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(owner, page):
    reply = owner.get(page)
    assert {400: "That did not work", 404: "There is nothing here"}[reply.status_code] in reply.text


def split_form(parts, **changes):
    form = {"version": 1, "content": "Intro.", "child-TOTAL_FORMS": len(parts), "child-INITIAL_FORMS": len(parts)}
    for number, part in enumerate(parts):
        form |= {f"child-{number}-{name}": value for name, value in part.items()}
    return form | changes


def test_a_split_is_proposed_from_headings_and_hands_each_term_to_its_part(api):
    content = "Intro.\n\n## Deploy it\nRun make.\n```\n## not a heading\n```\n## 退款\n找财务。"
    api.create("p://a", content, glossary=["make", "退款", "shop"])
    opening, drafts = propose_split(Node.objects.get())
    assert opening == "Intro."
    assert [(draft.title, draft.disclosure, draft.glossary) for draft in drafts] == [
        ("deploy_it", "Deploy it", ["make"]),
        ("退款", "退款", ["退款"]),
    ]


@given(
    st.lists(st.sampled_from(["# A", "## B", "text.", "句子。", "", "- item", "```", "> quote", "===", "a\rb"])).map(
        "\n".join
    )
)
def test_a_proposal_drops_no_text_and_repeats_no_title(api, content):
    opening, drafts = propose_split(Node(pk=1, domain="p", path="a", content=content))
    assert "".join((opening + "".join(draft.content for draft in drafts)).split()) == "".join(content.split())
    assert len({draft.title for draft in drafts}) == len(drafts)


def test_a_split_is_all_or_nothing_and_an_unticked_part_stays(api, owner, page):
    first = {"keep": "on", "title": "one", "content": "One.", "disclosure": "When one"}
    assert "not a valid title" in owner.post(f"{page}/split", split_form([first, first | {"title": "Bad"}])).text
    assert "of its own" in owner.post(f"{page}/split", split_form([first | {"disclosure": ""}])).text
    assert Revision.objects.count() == 1
    owner.post(f"{page}/split", split_form([first, {"content": "Two.", "glossary": "b"}]))
    parent = api.read("p://a")
    assert (parent["content"], parent["glossary_keywords"], api.children("p://a")) == (
        "Intro.\n\nTwo.",
        ["b"],
        ["p://a/one"],
    )


def test_a_typed_split_survives_the_memory_being_deleted_and_is_saved_once_it_is_back(api, owner, page):
    form = split_form([{"keep": "on", "title": "one", "content": "Typed part.", "disclosure": "When typed"}])
    api.node("DELETE", "p://a")
    refusal = owner.post(f"{page}/split", form)
    assert all(text in refusal.text for text in ("was deleted", "Intro.", "Typed part.", "When typed"))
    assert not Node.objects.exists()

    owner.post(f"{page}/restore/1")
    form["seen"] = owner.post(f"{page}/split", form).context["form"]["seen"].value()
    owner.post(f"{page}/split", form)
    assert api.read("p://a/one")["content"] == "Typed part."
