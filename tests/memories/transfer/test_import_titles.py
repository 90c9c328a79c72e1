"""The titles that an import gives to names that are not ASCII."""

from memories.transfer import titles
from tests.memories.transfer.library import import_folder, library

FILES = {
    "笔记/运维/数据库 备份.md": "每晚备份。",
    "笔记/Cafe\u0301.md": "Noir.",
    "笔记/Заметки.md": "Да.",
    "笔记/CLAUDE.md": "## 部署\n用脚本\n## 测试\n用 pytest\n## 部署\n先灰度",
}


def test_names_keep_their_letters(vault):
    import_folder(vault(FILES) / "笔记")
    assert {f"notes://笔记/{path}" for path in ("运维/数据库_备份", "café", "заметки", "claude/部署")} < set(library())


def test_a_folder_that_was_imported_with_ascii_titles_keeps_them(vault, monkeypatch):
    folder, title_for = vault(FILES) / "笔记", titles.title_for
    with monkeypatch.context() as earlier:
        earlier.setattr(titles, "title_for", lambda name: (title_for if name.isascii() else titles._in_ascii)(name))
        import_folder(folder)
    before = library()
    assert f"notes://bi_ji_{titles.digest('笔记')}/note_{titles.digest('Заметки')}" in before
    assert import_folder(folder).added == []
    assert library() == before

    vault({"笔记/运维/回滚.md": "先停流量。", "笔记/CLAUDE.md": FILES["笔记/CLAUDE.md"].replace("pytest", "tox")})
    (added,) = import_folder(folder).added
    assert (added.title, str(added.parent) in before) == ("回滚", True)
