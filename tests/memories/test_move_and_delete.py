import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.index.models import Posting, TermCount
from memories.models import Node
from tests.support.api import at_once, refused

TREE = ["p://my_app", "p://my_app/notes", "p://my_app/notes/deep", "p://my2app", "p://my2app/notes", "p://my_app2"]


@pytest.fixture
def tree(api):
    return {uri: api.create(uri)["node_uuid"] for uri in TREE}


def stored():
    return {str(node.uri) for node in Node.objects.all()}


def test_delete_takes_the_subtree_and_nothing_that_only_looks_like_it(api, tree):
    assert api.node("DELETE", "p://my_app").json()["deleted_uri"] == "p://my_app"
    assert stored() == set(TREE[3:])


def test_a_domain_root_cannot_be_deleted(api, tree):
    refused(api.node("DELETE", "p://"), 404)
    assert stored() == set(TREE)


def test_move_takes_the_subtree_across_domains_and_keeps_identities(api, tree):
    api.create("q://home")
    assert api.move("p://my_app/notes", "q://home/moved").status_code == 200
    assert api.children("p://my_app") == []
    assert api.children("q://home") == ["q://home/moved"]
    assert api.read("q://home/moved/deep")["node_uuid"] == tree["p://my_app/notes/deep"]
    assert set(api.found("moved")) == {"q://home/moved", "q://home/moved/deep"}


@pytest.mark.parametrize(
    ("old", "new", "status", "cause"),
    [
        ("p://my_app", "p://missing/app", 422, "does not exist"),
        ("p://my_app", "p://my_app/notes/inside", 422, "own subtree"),
        ("p://missing", "p://new", 422, "no memory"),
        ("p://my_app", "p://Bad-Title", 422, "valid title"),
        ("p://my_app", "bad domain://app", 422, "valid domain"),
        ("p://my_app", "p://", 422, "valid title"),
        ("p://my_app", "p://" + "a" * 990, 422, "longer than"),
        ("p://my_app", "p://my2app", 409, "already exists"),
    ],
)
def test_a_bad_move_changes_nothing(api, tree, old, new, status, cause):
    assert cause in refused(api.move(old, new), status)
    assert stored() == set(TREE)


def test_opposite_moves_at_once_make_no_cycle(api):
    api.create("p://a")
    api.create("p://b")
    replies = at_once(lambda pair: api.move(*pair), [("p://a", "p://b/a"), ("p://b", "p://a/b")])
    assert sorted(reply.status_code for reply in replies) == [200, 422]


URIS = st.lists(st.sampled_from(["a", "a_b", "a2b"]), min_size=1, max_size=3).map(lambda path: "p://" + "/".join(path))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(["create", "create", "move", "delete"]), URIS, URIS), min_size=10, max_size=25)
)
def test_any_sequence_of_writes_agrees_with_a_set_of_uris(api, steps):
    def free(uri):
        return uri not in model and (uri.count("/") == 2 or uri.rpartition("/")[0] in model)

    model = set()
    for action, uri, target in steps:
        subtree = {other for other in model if f"{other}/".startswith(f"{uri}/")}
        if action == "create":
            api.try_create(uri)
            model |= {uri} if free(uri) else set()
        elif action == "delete":
            api.node("DELETE", uri)
            model -= subtree
        else:
            api.move(uri, target)
            if free(target) and not target.startswith(f"{uri}/"):
                model = (model - subtree) | {target + other.removeprefix(uri) for other in subtree}
        assert stored() == model
    assert all(
        (node.parent.uri if node.parent else None) == (None if node.uri.parent.is_root else node.uri.parent)
        for node in Node.objects.all()
    )
    for top in api.children("p://"):
        api.node("DELETE", top)
    assert not Posting.objects.exists()
    assert not TermCount.objects.exists()
