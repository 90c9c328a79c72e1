import pytest
from django.urls import reverse

from tests.support.worker import catch_up

URI = "notes://session_ttl"
CONTENT = "JWT lifetime is 15 minutes; the refresh cookie rotates."
PROMPTS = ["customers keep getting kicked out to the sign in screen", "用户老是掉线"]
ASKED = "why are customers kicked out all the time?"


@pytest.fixture
def library(api):
    api.create(URI, CONTENT, disclosure="When changing token settings")
    api.create("notes://invoices", "Invoices are numbered by year.", likely_prompts=["what number does this bill get"])


def test_their_words_count_at_once_and_go_with_them(api, library):
    assert api.shown(ASKED) == []
    api.update(URI, likely_prompts=PROMPTS)
    (item,) = api.recall(PROMPTS[0])["items"]
    assert (item["uri"], item["matched_on"][-1]) == (URI, "likely_prompts")
    api.update(URI, likely_prompts=[])
    assert api.shown(PROMPTS[0]) == []


def test_they_bring_a_memory_that_has_other_words_and_the_page_says_which(api, model, library, owner):
    catch_up()
    assert api.shown(ASKED) == []
    api.update(URI, likely_prompts=["where is the refresh cookie set", PROMPTS[0]])
    catch_up()
    assert api.shown(ASKED) == [URI]
    page = owner.post(reverse("recall"), {"prompt": ASKED}, follow=True).content.decode()
    assert f"<q>{PROMPTS[0]}</q>" in page
    assert api.shown("write a haiku about autumn") == []


def test_adding_one_never_lowers_its_memorys_score(api, model, library):
    asks, prompts = [ASKED, "how long does a JWT last", "refresh cookie"], []
    catch_up()
    before = [api.scores(ask).get(URI, 0) for ask in asks]
    for prompt in ("bake some bread", "help", "what number does this bill get", *PROMPTS, "JWT cookie"):
        prompts.append(prompt)
        api.update(URI, likely_prompts=prompts)
        catch_up()
        after = [api.scores(ask).get(URI, 0) for ask in asks]
        assert all(new >= old for old, new in zip(before, after, strict=True)), prompt
        before = after
