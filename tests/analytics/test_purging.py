from analytics.models import LoggedRecall, ShownLine
from memories.history import Author
from memories.purge import purge_memory
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds, among_others


def test_a_purge_clears_every_uri_that_a_memory_had_and_its_cues_from_the_log(api):
    add_refunds(api)
    among_others()
    assert REFUNDS in api.prompt(REFUNDS_PROMPT)
    before = LoggedRecall.objects.get()
    moved = "project://tidepool/payouts"
    api.move(REFUNDS, moved)
    purge_memory(api.read(moved)["node_uuid"], Author("test"))
    after = LoggedRecall.objects.get()
    assert after.ranking == [entry for entry in before.ranking if entry[0] != REFUNDS] != []
    assert after.block.splitlines() == [line for line in before.block.splitlines() if REFUNDS not in line]
    assert "zephyrpay" not in after.block.lower()
    assert not ShownLine.objects.filter(uri=REFUNDS).exists()
