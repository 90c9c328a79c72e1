"""Titles in any script."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.projects import project_at_hand
from memories.splitting import free_title
from memories.transfer.titles import title_for
from memories.uris import check_title
from recall.block import inert
from tests.backups.support import export, restore
from tests.support.api import refused


def test_a_title_may_be_in_any_script(api):
    for title in ("数据库备份", "déploiement_2", "развёртывание", "डेटाबेस", "น้ำ", "نشر", "배포", "デプロイ", "οδος"):
        api.create(f"core://{title}", title)
        assert api.read(f"core://{title}")["content"] == title
        refused(api.try_create(f"core://{unicodedata.normalize('NFD', title)}"), 409)


def test_a_stored_path_that_a_new_memory_could_not_have_still_opens(api):
    api.create("core://old", "From Lore.")
    backup = export(api)
    for path in ("cafe\u0301", "库" * 500):
        for row in (*backup["tables"]["nodes"], *backup["tables"]["revisions"]):
            row["path"] = path
        assert restore(api, backup).status_code == 200
        assert api.read(f"core://{path}")["content"] == "From Lore."


def test_what_would_look_like_another_title_or_break_a_line_is_refused(api):
    forged = (
        "备份\u2028a",
        "备份｜a",
        "备份＞",
        "备份\u3000a",
        "备份\na",
        "a\u202eb",
        "a\u200bb",
        "a\u3164",
        "a\ufe0f",
    )
    for title in (*forged, "École", "ｄｅｐｌｏｙ", "\u0301a", "备份_", "🚀"):
        assert "valid title" in refused(api.try_create(f"core://{title}"), 422)
    assert "`école`" in refused(api.try_create("core://École"), 422)


def test_a_uri_too_long_for_the_index_is_refused(api):
    title = "".join(map(chr, range(0x20000, 0x20000 + 990 * 40, 40)))
    assert "bytes" in refused(api.try_create(f"core://{title}"), 422)


@given(st.text(max_size=80) | st.text(st.characters(categories=["L", "M", "N"]), max_size=80))
def test_any_name_gives_a_valid_title_that_is_inert_in_a_block(name):
    for title in (title_for(name), free_title(name, ())):
        check_title(title)
        assert inert(title) == title


def test_a_part_of_a_split_is_named_in_its_own_script():
    assert free_title("数据库备份", {"数据库备份"}) == "数据库备份_2"
    assert free_title("每晚两点备份数据库，保留三十天，之后转存到冷存储里面。", ()) == "每晚两点备份数据库_保留三十天"


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("商城", "商城"),
        ("%E5%95%86%E5%9F%8E", "商城"),
        ("商城-API", "商城_api"),
        ("Магазин", "магазин"),
        ("Cafe\u0301", "café"),
        ("Crème", "creme"),
        ("博客-api", None),
    ],
)
def test_a_folder_or_remote_in_any_script_names_its_project(api, name, title):
    for stored in ("商城", "商城_api", "магазин", "café", "creme", "api"):
        api.create(f"project://{stored}")
    assert project_at_hand([name], whole_names=True) == ([title] if title else [])
