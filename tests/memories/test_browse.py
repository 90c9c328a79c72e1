import pytest

from common.errors import Conflict
from memories.demo import load_demo, remove_demo


def test_children_come_by_priority_then_path_with_snippets_and_counts(api):
    api.create("p://top")
    api.create("p://top/b", "x" * 101, priority=1)
    api.create("p://top/a", "y" * 100)
    api.create("p://top/a/leaf")
    children = api.node("GET", "p:// /top/ ").json()["children"]
    assert [(child["uri"], child["content_snippet"], child["approx_children_count"]) for child in children] == [
        ("p://top/b", "x" * 100 + "...", 0),
        ("p://top/a", "y" * 100, 1),
    ]


def test_the_root_of_any_domain_is_a_virtual_node(api):
    root = api.read("nowhere://")
    assert (root["content"], root["priority"], root["is_virtual"], root["aliases"]) == ("", 0, True, [])
    assert set(root["node_uuid"]) == {"0", "-"}


def test_domains_count_their_top_level(api):
    for uri in ("z://a", "b://a", "b://b", "b://b/c"):
        api.create(uri)
    assert api.ok("GET", "/browse/domains") == [{"domain": "b", "root_count": 2}, {"domain": "z", "root_count": 1}]


def test_the_demo_loads_once_and_takes_only_itself_away(api):
    api.create("demo://mine")
    assert (load_demo(), load_demo()) == (16, 0)
    api.move("demo://mine", "demo://pedalo/mine")
    with pytest.raises(Conflict, match="not part of the demo"):
        remove_demo()
    api.move("demo://pedalo/mine", "demo://mine")
    assert (remove_demo(), remove_demo()) == (16, 0)
    assert api.children("demo://") == ["demo://mine"]
