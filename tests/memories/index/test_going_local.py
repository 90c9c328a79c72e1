"""Leaving an endpoint for the built-in model, and replacing what a faulty runtime has stored."""

import numpy as np
import pytest
from pgvector import HalfVector

from memories.index import audit
from memories.index.calibration import _calibration, pack_background
from memories.index.models import Space, ViewVector
from memories.index.spaces import follow_settings, serving_space
from providers.embedders.base import DEFAULT_MODEL, unit
from settings_app.models import StoredSetting
from tests.backups.support import lore
from tests.loreproject.console.test_settings_page import opened
from tests.support.api import at_once
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

PROVIDER, MODEL = "embedding.provider", "embedding.model"
ROW = f"/admin/settings_app/storedsetting/{PROVIDER}"


def confirm(owner, change):
    form = opened("embedding") | change
    asked = owner.post("/panels/settings/embedding", form).context
    assert DEFAULT_MODEL in asked["warning"]
    owner.post("/panels/settings/embedding", form | {"confirmed": asked["seal"]})


WAYS = {
    "rest": lambda api, owner: api.configure({PROVIDER: "local"}),
    "rest, with the old name": lambda api, owner: api.configure({PROVIDER: "local", MODEL: "fake"}),
    "rest reset": lambda api, owner: api.ok("POST", "/settings/reset", {"keys": [PROVIDER]}),
    "console": lambda api, owner: confirm(owner, {PROVIDER: "local"}),
    "console reset": lambda api, owner: confirm(owner, {"reset": PROVIDER}),
    "admin": lambda api, owner: owner.post(f"{ROW}/change/", {"key": PROVIDER, "text": "local", "confirmed": "on"}),
    "admin delete": lambda api, owner: owner.post(f"{ROW}/delete/", {"post": "yes"}),
    "command": lambda api, owner: lore("settings", f"{PROVIDER}=local"),
    "command reset": lambda api, owner: lore("settings", "--reset", PROVIDER),
}


@pytest.mark.parametrize("way", WAYS)
def test_choosing_local_brings_the_built_in_model_and_the_endpoint_hears_no_more(api, owner, endpoint, way):
    add_refunds(api)
    WAYS[way](api, owner)
    assert (api.index()["provider"], api.index()["model"], api.index()["refill"]) == ("local", DEFAULT_MODEL, None)
    assert (api.shown(REFUNDS_PROMPT), endpoint.requests) == ([REFUNDS], [])


def test_choosing_local_while_it_still_serves_ends_the_change_in_one_step(api, owner, model, new_endpoint):
    add_refunds(api)
    catch_up()
    before = serving_space()
    api.configure({PROVIDER: "openai_compatible", "embedding.base_url": new_endpoint().url, MODEL: "fake"})
    assert api.index()["refill"]
    owner.post("/panels/settings/embedding", opened("embedding") | {PROVIDER: "local"})
    assert (serving_space(), api.index()["refill"]) == (before, None)


def test_a_model_that_is_named_with_it_is_kept(api, endpoint):
    assert api.configure({PROVIDER: "local", MODEL: "/models/mine"})["values"][MODEL] == "/models/mine"


def test_a_batch_under_way_stops_and_the_local_model_takes_over(api, endpoint):
    api.configure({"embedding.batch_size": 1})
    add_refunds(api)
    endpoint.fault = lambda request: at_once(lambda _: api.configure({PROVIDER: "local"}), [None]) and None
    catch_up()
    catch_up()
    assert (len(endpoint.requests), api.index()["pending"], api.recall(REFUNDS_PROMPT)["degraded"]) == (1, 0, None)


def test_settings_that_were_left_half_way_are_completed(api, endpoint):
    StoredSetting.objects.filter(key=PROVIDER).update(value="local")
    serving = Space.objects.get()
    Space.objects.create(state="filling", recipe=serving.recipe, embedder={"provider": "local", "model": "fake"})
    follow_settings()
    assert (api.index()["model"], api.index()["refill"]) == (DEFAULT_MODEL, None)


@pytest.mark.parametrize("spoilt", ["nothing", "the background", "the newest vector"])
def test_a_new_worker_keeps_right_vectors_and_replaces_wrong_ones(api, model, spoilt):
    add_refunds(api)
    catch_up()
    before, noise = serving_space(), unit(np.random.default_rng(0).normal(size=(480, 384)))
    if spoilt == "the background":
        Space.objects.update(background=pack_background(noise))
        _calibration.cache_clear()
    elif spoilt == "the newest vector":
        ViewVector.objects.filter(pk=ViewVector.objects.latest("pk").pk).update(vector=HalfVector(noise[0]))
    audit._passed.clear()
    catch_up()
    assert (serving_space() == before) == (spoilt == "nothing")
