import pytest

from memories.index.models import Space, ViewVector
from tests.support.api import at_once, refused
from tests.support.stack import eventually
from tests.support.worker import catch_up


@pytest.fixture(autouse=True)
def library(api, endpoint):
    for number in range(40):
        api.create(f"notes://{number}", f"Note about topic{number}.")
    catch_up()


def served_by(api, endpoint):
    endpoint.requests.clear()
    reply = api.recall("note about topic7")
    return reply["degraded"] is None and reply["candidates"][0]["uri"] == "notes://7" and bool(endpoint.requests)


@pytest.mark.parametrize("dimension", [64, 1024, 3072, 4096])
def test_the_old_model_serves_until_the_new_one_is_ready_and_is_then_dropped(api, endpoint, new_endpoint, dimension):
    new = new_endpoint(model="new", dimension=dimension)
    api.configure(new.settings)
    index = api.index()
    assert (index["model"], index["pending"], index["refill"]["model"], index["refill"]["total"]) == (
        "fake",
        40,
        "new",
        40,
    )
    assert served_by(api, endpoint)

    catch_up()
    index = api.index()
    assert (index["model"], index["dimension"], index["pending"], index["refill"]) == ("new", dimension, 0, None)
    assert served_by(api, new)
    catch_up()
    assert set(ViewVector.objects.values_list("space", flat=True)) == {Space.objects.get().pk}


def test_a_change_that_is_cut_short_reports_progress_and_resumes_where_it_was(api, endpoint, new_endpoint):
    seen = []

    def progress():
        refill = api.index()["refill"]
        return refill["done"] and refill

    def fail_at_the_second_batch(request):
        if "Note about topic0." in request.body["input"]:
            # The first is still being stored.
            seen.extend(at_once(lambda _: eventually(progress), [None]))
            return 503, b"crashed"
        return None

    new = new_endpoint(model="new", fault=fail_at_the_second_batch)
    api.configure(new.settings)
    catch_up()
    assert (seen[0]["done"], seen[0]["seconds_left"] >= 0) == (32, True)
    new.fault = None
    new.requests.clear()
    catch_up()
    assert sum(text.startswith("Note") for text in new.texts) == 8
    assert served_by(api, new)


def test_a_new_model_that_fails_leaves_the_old_one_serving_new_writes_too(api, endpoint, new_endpoint):
    new = new_endpoint(model="new", fault=lambda request: (404, {"error": "no model named new"}))
    api.configure(new.settings)
    api.create("notes://late", "Written meanwhile.")
    catch_up()
    health = api.ok("GET", "/health")
    assert (health["status"], health["index"]["pending"]) == ("ok", 0)
    assert "no model named new" in health["index"]["refill"]["error"]
    assert "Written meanwhile." in endpoint.texts
    assert served_by(api, endpoint)

    new.fault = None
    catch_up()
    assert "Written meanwhile." in new.texts


def test_of_two_changes_in_a_row_only_the_last_is_filled(api, new_endpoint):
    second, third = new_endpoint(model="second"), new_endpoint(model="third")
    api.configure(second.settings)
    api.configure(third.settings)
    catch_up()
    assert (second.requests, served_by(api, third)) == ([], True)


def test_cancelling_puts_the_settings_back(api, endpoint, new_endpoint):
    before = api.configure({"embedding.api_key": "old-key"})
    api.configure(new_endpoint(model="new").settings | {"embedding.api_key": "new-key"})
    api.ok("DELETE", "/browse/recall/rebuild")
    assert api.ok("GET", "/settings")["values"] == before["values"]
    assert (api.index()["refill"], api.index()["pending"], served_by(api, endpoint)) == (None, 0, True)
    assert endpoint.requests[0].headers["authorization"] == "Bearer old-key"
    assert "nothing to cancel" in refused(api.send("DELETE", "/browse/recall/rebuild"), 409)


def test_a_new_key_or_another_spelling_of_the_url_rebuilds_nothing(api, endpoint):
    api.configure({"embedding.api_key": "key", "embedding.batch_size": 4})
    reply = api.configure({"embedding.base_url": f"{endpoint.url}/v1/"})
    assert (reply["secret_configured"]["embedding.api_key"], api.index()["refill"]) == (True, None)


def test_a_model_swapped_behind_the_same_name_is_never_compared_and_is_indexed_again(api, endpoint):
    endpoint.dimension = 128
    assert "128 dimensions" in api.recall("note about topic7")["degraded"]
    catch_up()
    catch_up()
    assert (api.index()["dimension"], api.index()["pending"], served_by(api, endpoint)) == (128, 0, True)


def test_a_saved_key_goes_only_to_the_url_that_it_was_saved_with(api, endpoint, new_endpoint):
    other = new_endpoint(model="other")
    api.configure({"embedding.api_key": "key"})
    api.ok("POST", "/settings/test", {"section": "embedding", "patch": other.settings})
    assert not api.configure(other.settings)["secret_configured"]["embedding.api_key"]
    assert served_by(api, endpoint)
    assert endpoint.requests[0].headers["authorization"] == "Bearer key"
    catch_up()
    assert other.requests
    assert not any("authorization" in request.headers for request in other.requests)


@pytest.mark.parametrize("route", ["/browse/recall", "/browse/search", "/browse/recall/rebuild"])
def test_a_request_body_cannot_redirect_the_embedder(api, new_endpoint, route):
    other = new_endpoint()
    api.ok("POST", route, {"query": "topic7", "embedding": {"base_url": other.url, "model": "x"}, **other.settings})
    catch_up()
    assert other.requests == []


@pytest.mark.parametrize(("refused_text", "switches"), [("Note about", False), ("topic3.", True)])
def test_a_new_model_may_refuse_one_memory_but_not_many(api, endpoint, new_endpoint, refused_text, switches):
    new = new_endpoint(model="new", fault=lambda request: refused_text in str(request.body) and (500, b"crashed"))
    api.configure(new.settings)
    catch_up()
    assert served_by(api, new if switches else endpoint)
    assert api.index()["failed"] == 1 if switches else "model refuses: 40" in api.index()["refill"]["error"]


def test_a_swapped_model_of_the_same_size_is_noticed_too(api, endpoint):
    old = Space.objects.get()
    endpoint.salt = "another file"
    assert "no longer the model" in api.recall("note about topic7")["degraded"]
    catch_up()
    catch_up()
    assert (Space.objects.get() != old, api.index()["pending"], served_by(api, endpoint)) == (True, 0, True)


def test_a_base_url_alone_chooses_the_endpoint_as_it_does_in_lore(api, new_endpoint):
    api.configure({"embedding.provider": "local"})
    assert (
        api.configure({"embedding.base_url": new_endpoint().url})["values"]["embedding.provider"] == "openai_compatible"
    )
