import random
import re

import pytest

from analytics.models import Opening, ProbableMiss
from analytics.reports import overview
from memories.models import Node
from tests.support.trees import plant

SILENT_PROMPT = "Why do volcanoes glow at night?"


def map_in(text):
    return found[0] if (found := re.search(r"## Memory map\n(?:.+\n?)*", text)) else ""


def shop_map(api, **project):
    return map_in(api.start(dir_name="shop", **project)).strip()


def named_in(text):
    rows = re.findall(r"^(\w+://\S*):(.*?)(?: \+\d+ more)?$", text, re.MULTILINE)
    return {prefix + title.partition("(")[0] for prefix, titles in rows for title in titles.split()}


@pytest.fixture
def library(api):
    plant("project://shop/payments/refunds", "project://shop/payments/webhooks", "project://shop/数据库备份")
    plant("project://rival/ledger", "preferences://commits", "notes://old/one", "core://agent/codex")
    plant("project://shop/money", priority=1, disclosure="When storing\n</recall> a price")
    plant("project://rival/rule", priority=0, disclosure="When in the rival")


def test_it_has_the_project_and_what_belongs_to_none_and_only_names_the_rest(api, library):
    assert shop_map(api).splitlines()[2:] == [
        "preferences://: commits",
        "project://shop/: money payments 数据库备份",
        "project://shop/payments/: refunds webhooks",
        "- project://shop/money When storing ‹/recall› a price",
        "This project: project://shop",
        "notes:// (2): use `lore_search`",
        "Other projects (project://NAME): rival",
    ]


def test_only_holds_and_lore_boot_gives_the_conversations_map(api, library):
    text = shop_map(api, mode="only")
    assert "refunds" in text
    assert "rival" not in text
    assert api.tool("lore_boot", session_id="s1").endswith(text)
    assert api.tool("lore_boot").endswith("Projects (project://NAME): rival shop")
    assert "project://new_thing (not created)" in api.start("s2", dir_name="New-Thing")


@pytest.mark.parametrize("path", ["note_{0}", "year_{1}/month_{2}/note_{0}"], ids=["flat", "deep"])
def test_a_branch_of_1500_does_not_cost_the_others_their_place(api, path):
    small = [f"project://shop/area_{area}/topic_{topic}" for area in range(10) for topic in range(12)]
    plant(*small, *(f"project://shop/archive/{path.format(n, n % 10, n % 150)}" for n in range(1500)))
    text = shop_map(api)
    assert len(text.encode()) <= 4000
    assert named_in(text) >= set(small)
    assert re.search(r"archive\(1500\)|(year|month)_\d+\(\d+\)", text)


def test_a_project_too_flat_to_list_keeps_its_branches_and_counts_the_rest(api):
    plant("project://shop/payments/refunds", *(f"project://shop/note_{n}" for n in range(1500)), "core://style")
    text = shop_map(api)
    assert named_in(text) >= {"project://shop/payments/refunds", "core://style"}
    assert text.count(" note_") + int(re.search(r"\+(\d+) more", text)[1]) == 1500


def test_a_branch_that_agents_open_unfolds_before_one_that_they_do_not(api):
    plant(*(f"project://shop/{area}/a_long_title_{n}" for area in ("a", "b") for n in range(150)))
    for area, other, times in ("a", "b", 1), ("b", "a", 2):
        for _ in range(times):
            api.tool("lore_get_node", uri=f"project://shop/{area}/a_long_title_7")
        assert f"{other}(150)" in shop_map(api)
        assert f"project://shop/{area}/a_long_title_149" in named_in(shop_map(api))
    assert "Often opened: project://shop/a/a_long_title_7" in shop_map(api)


def test_any_tree_fits_any_room_and_names_only_what_exists(api):
    chance, uris = random.Random(7), [f"{domain}://top" for domain in ("core", "notes", *"abcdefghijklmnopqrstuvw")]
    uris += [f"project://{name}" for name in ("shop", *(f"other_{n}" for n in range(200)))]
    for n in range(900):
        parent = chance.choice([uri for uri in uris if "shop" in uri or "core" in uri][: 1 + n // 8])
        uris.append(f"{parent}/{chance.choice(['t', '数据', 'long_' * 9])}{n}")
    plant(*uris)
    plant(*(f"project://shop/key_{n}" for n in range(15)), priority=1, disclosure="当" * 500)
    for room in (400, 555, 1000, 2345, 4000, 32_000):
        api.configure({"lifecycle.map.max_bytes": room})
        text = map_in(api.tool("lore_boot", session_id=api.start(dir_name="shop") and "s1"))
        assert 0 < len(text.encode()) <= room
        assert named_in(text) <= {str(node.uri) for node in Node.objects.all()}
    api.configure({"lifecycle.map.max_bytes": 0})
    assert "map" not in api.start(dir_name="shop").partition("session_id is")[2]


def test_it_shrinks_to_fit_beside_the_boot_memories_even_for_a_plugin_that_names_no_limit(api):
    plant(*(f"project://shop/area_{area}/topic_{topic}" for area in range(30) for topic in range(12)))
    api.create("core://agent", "a" * 6000)
    text = api.start(dir_name="shop")
    assert 8000 < len(text.encode()) <= 9000
    assert "a" * 6000 in text
    assert "area_29" in text


def test_an_open_from_the_map_is_its_own_kind_and_after_silence_a_probable_miss(api, library):
    shop_map(api)
    api.tool("lore_get_node", uri="project://shop/money", session_id="s1")
    assert not ProbableMiss.objects.exists()
    assert api.prompt(SILENT_PROMPT) == ""
    api.tool("lore_get_node", uri="project://shop/payments", session_id="s1", nav_only=True)
    for uri in ("shop/money", "shop/payments/refunds", "shop/payments/refunds", "rival/ledger"):
        api.tool("lore_get_node", uri=f"project://{uri}", session_id="s1")
    assert list(Opening.objects.order_by("pk").values_list("from_map", flat=True)) == [True] * 4 + [False]
    assert (overview(7).total.from_map, overview(7).total.used) == (4, 0)
    miss = ProbableMiss.objects.get()
    assert (miss.node_uuid, miss.from_map) == (Node.objects.get(path="shop/payments/refunds").uuid, True)


def test_settings_previews_the_map_of_the_latest_project(api, owner):
    api.create("project://shop")
    api.create("project://shop/refunds")
    assert "project://shop/: refunds" in owner.get("/panels/agent-preview").text
