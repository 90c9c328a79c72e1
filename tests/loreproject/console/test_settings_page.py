import pytest

from settings_app.declarations import SECTIONS, SETTINGS
from settings_app.forms import SectionForm
from settings_app.services import current_settings
from tests.support.worker import catch_up


def opened(section):
    """The form's data as a browser would send it back untouched."""
    initial = SectionForm(SECTIONS[section], current_settings()).initial
    return initial | {f"initial-{key}": value for key, value in initial.items()}


def test_every_setting_is_there_and_no_secret(api, owner):
    api.configure({"view_llm.api_key": "sk-hidden"})
    text = owner.get("/settings").text
    assert all(f'name="{key}"' in text for key in SETTINGS)
    assert "sk-hidden" not in text


def test_only_what_was_edited_is_saved_and_reset_undoes_it(api, owner):
    form = opened("recall")
    api.configure({"recall.safety.timeout_ms": 900})
    owner.post("/panels/settings/recall", form | {"recall.display.max_display_items": 5})
    assert current_settings().stored == {"recall.safety.timeout_ms": 900, "recall.display.max_display_items": 5}
    owner.post(
        "/panels/settings/recall", opened("recall") | {"reset": "recall.safety.timeout_ms", "recall.weights.words": ""}
    )
    assert current_settings().stored == {"recall.display.max_display_items": 5}


def test_an_untouched_form_of_any_section_stores_nothing(owner):
    for name in SECTIONS:
        form = {
            key: value.replace("\n", "\r\n") if isinstance(value, str) else value for key, value in opened(name).items()
        }
        assert owner.post(f"/panels/settings/{name}", form).context["saved"]
    assert current_settings().stored == {}


def test_a_value_out_of_range_is_named(owner):
    assert "30000" in owner.post("/panels/settings/recall", opened("recall") | {"recall.safety.timeout_ms": 10**6}).text


def test_a_model_change_is_saved_only_once_it_is_confirmed(api, owner, endpoint):
    api.create("p://a")
    form = opened("embedding") | {"embedding.model": "other"}
    assert "all of your memories (1) again" in owner.post("/panels/settings/embedding", form).text
    assert api.index()["refill"] is None
    seal = owner.post("/panels/settings/embedding", form).context["seal"]
    asked_again = owner.post("/panels/settings/embedding", form | {"confirmed": seal, "embedding.model": "third"})
    assert ("third" in asked_again.context["warning"], api.index()["refill"]) == (True, None)
    assert "at once" not in owner.post("/panels/settings/embedding", form | {"confirmed": seal}).text
    assert api.index()["refill"]["model"] == "other"
    owner.post("/panels/index", {"cancel": 1})
    assert (api.index()["refill"], current_settings().stored["embedding.model"]) == (None, "fake")


def test_the_preview_shows_unsaved_texts(owner):
    form = opened("lifecycle") | {
        "lifecycle.prompt_recall.preamble": "Open these.",
        "lifecycle.guidance.global": "Be good.",
    }
    context = owner.post("/panels/agent-preview", form).context
    assert (
        context["with_prompt"].startswith("Open these.\n\n<recall"),
        context["at_start"].startswith("Be good."),
    ) == (True, True)
    assert current_settings().stored == {}


def test_the_admin_confirms_only_the_model_that_it_named(api, owner, endpoint):
    page = "/admin/settings_app/storedsetting/embedding.model/change/"
    form = {"key": "embedding.model", "text": "other"}
    form |= {"confirmed": "on", "seal": owner.post(page, form).context["adminform"].form["seal"].value()}
    assert ("`third`" in owner.post(page, form | {"text": "third"}).text, api.index()["refill"]) == (True, None)
    owner.post(page, form)
    assert api.index()["refill"]["model"] == "other"


@pytest.mark.parametrize("page", ["/setup", "/panels/setup-model"])
def test_setup_names_every_address_that_text_goes_to(api, owner, model, new_endpoint, page):
    assert "nothing leaves this machine" in owner.get(page).text
    api.configure({"view_llm.base_url": "http://127.0.0.1:1", "view_llm.model": "m"})
    text = owner.get(page).text
    assert ("nothing leaves" in text, "http://127.0.0.1:1" in text) == (False, True)

    api.ok("POST", "/settings/reset", {"keys": ["view_llm.model"]})
    endpoint = new_endpoint(fault=lambda request: (401, {"error": "key expired"}))
    api.configure(endpoint.settings)
    text = owner.get(page).text
    assert ("nothing leaves" in text, endpoint.url in text) == (False, True)
    catch_up()
    assert "key expired" in owner.get(page).text.partition("<summary>Use an")[0]
