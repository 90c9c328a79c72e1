from analytics.models import LoggedRecall
from tests.support.endpoint import HANG
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up


def test_a_prompt_that_did_not_wait_for_a_hanging_endpoint_gets_no_timeout_notice(api, endpoint):
    add_refunds(api)
    catch_up()
    api.configure({"recall.safety.timeout_ms": 500})
    endpoint.fault = lambda request: HANG
    assert [api.shown(REFUNDS_PROMPT) for _ in range(2)] == [[REFUNDS]] * 2
    endpoint.requests.clear()
    reply = api.recall("Why do volcanoes glow at night?")
    assert (reply["items"], endpoint.requests, "recall.safety.timeout_ms" in reply["degraded"]) == ([], [], True)
    assert LoggedRecall.objects.latest("created_at").outcome == "silent"
