from types import SimpleNamespace

import pytest

from tests.support.people import add_teammate


@pytest.fixture
def team(api):
    """The rules are written while the first person is still alone."""
    api.create("core://agent", "Run the tests.", priority=0)
    api.create("project://shop", "The shop.")
    api.create("project://shop/freeze", "Never deploy on Friday.", priority=0, glossary=["deploy"])
    api.create("project://shop/port", "It listens on 8080.")
    return SimpleNamespace(owner=add_teammate("lead", is_owner=True), member=add_teammate("member"))
