import pytest


@pytest.mark.parametrize("prefilled", ["project://", "p://a/"])
def test_the_prefilled_address_is_not_saved_as_it_is(api, owner, prefilled):
    api.create("p://a")
    reply = owner.post("/memories/new", {"uri": prefilled, "content": "Typed text.", "priority": 2})
    assert ("Add a title at the end" in reply.text, "Typed text." in reply.text) == (True, True)
    assert not api.exists("project://1")
