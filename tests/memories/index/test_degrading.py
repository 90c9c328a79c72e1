import pytest
from django.utils import timezone

from memories.index.models import Stale
from tests.support.api import Api
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

FAULTS = {
    "down": lambda request: (503, b"upstream is down"),
    "refusing": lambda request: (400, {"error": "model not loaded"}),
    "garbage": lambda request: (200, b"<html>sign in</html>"),
    "wrong shape": lambda request: (200, {"data": [1, 2]}),
    "nan": lambda request: (200, {"data": [{"embedding": [float("nan")] * 64} for _ in request.body["input"]]}),
    "zeros": lambda request: (200, {"data": [{"embedding": [0] * 64} for _ in request.body["input"]]}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_recall_goes_on_with_keywords_health_says_why_and_the_index_catches_up(api, endpoint, fault):
    endpoint.fault = FAULTS[fault]
    add_refunds(api)
    catch_up()
    reply = api.recall(REFUNDS_PROMPT)
    assert [item["uri"] for item in reply["items"]] == [REFUNDS]
    assert endpoint.url in reply["degraded"]
    assert Api("").ok("GET", "/health")["status"] == "degraded"
    index = api.index()
    assert (index["pending"], index["failed"], endpoint.url in index["error"]) == (2, 0, True)

    endpoint.fault = None
    catch_up()
    assert (api.index()["pending"], Api("").ok("GET", "/health")["status"]) == (0, "ok")
    assert api.recall(REFUNDS_PROMPT)["degraded"] is None


def test_prompts_stop_calling_an_endpoint_that_keeps_failing_until_it_is_back(api, endpoint):
    add_refunds(api)
    catch_up()
    endpoint.requests.clear()
    endpoint.fault = FAULTS["down"]
    assert all(api.shown(REFUNDS_PROMPT) == [REFUNDS] for _ in range(10))
    assert len(endpoint.requests) == 2
    endpoint.fault = None
    catch_up()
    assert api.recall(REFUNDS_PROMPT)["degraded"] is None


def test_one_memory_that_cannot_be_embedded_is_reported_and_blocks_no_other(api, endpoint):
    endpoint.fault = lambda request: "poison" in str(request.body) and (400, {"error": "content filter"})
    for number in range(5):
        api.create(f"notes://{number}", "A poison pill." if number == 2 else f"Note {number}.")
    catch_up()
    index = api.index()
    assert (index["pending"], index["failed"], index["error"], index["failures"][0]["uri"]) == (1, 1, None, "notes://2")
    assert "content filter" in index["failures"][0]["error"]
    assert api.found("poison")[0] == "notes://2"

    endpoint.fault = None
    Stale.objects.update(retry_at=timezone.now())
    catch_up()
    assert api.index()["pending"] == 0
