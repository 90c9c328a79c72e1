import pytest

from analytics.models import LoggedRecall
from memories.index.models import Space
from tests.support.libraries import add_refunds
from tests.support.worker import catch_up


@pytest.mark.parametrize("status", [200, 400, 401, 429, 503])
def test_an_error_that_repeats_the_prompt_is_kept_nowhere(api, endpoint, caplog, status):
    add_refunds(api)
    catch_up()
    api.configure({"recall.log.store_prompts": False})
    endpoint.fault = lambda request: (
        "quokka" in str(request.body) and (status, f"Cannot take {request.body['input']}".upper().encode())
    )
    api.prompt("who approves the quokka refunds")
    kept = [list(LoggedRecall.objects.values()), list(Space.objects.values_list("error")), api.index(), caplog.text]
    assert "quokka" not in str([*kept, api.recall("another prompt")]).lower()
    assert f"{endpoint.url} answered" in LoggedRecall.objects.earliest("created_at").degraded
