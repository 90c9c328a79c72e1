import json
import stat
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.connect import jsonc
from client.connect.files import SettingsFile
from common.errors import Invalid
from tests.client.connect.conftest import write

ENTRY = {"url": "http://127.0.0.1:1/api/mcp", "headers": {"Authorization": "Bearer é"}}
COMMENTED = '// mine\n{\n\t"servers": {\n\t\t"a": {"url": "x://y/*z*/"} // why a\n\t},\n\t/* b */ "n": 1.50\n}\n'
TOML = '# mine\nmodel = "x"  # why\n\n[servers.a]\nargs = [\n  "b",\n]\n\n# about the next\n[next]\nn = 1\n'


def add_entry(path):
    file = SettingsFile(path)
    file.put(("servers", "lore"), ENTRY)
    file.save()
    assert SettingsFile(path).get("servers", "lore") == ENTRY


def remove_entry(path):
    file = SettingsFile(path)
    file.remove("servers", "lore")
    file.save()


@pytest.mark.parametrize(
    "spelling",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text],
    ids=["plain", "CRLF", "BOM"],
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", COMMENTED),
        ("a.json", '{"a":1,"b":"中文"}'),
        ("a.json", '{\n  "a": [1,],\n  "servers": {\n    "b": 2, // last\n  },\n}\n'),
        ("a.json", "{\n  // nothing yet\n}\n"),
        ("a.toml", TOML),
    ],
)
def test_adding_and_removing_gives_back_the_same_bytes(home, name, text, spelling):
    path = write(home / name, spelling(text))
    add_entry(path)
    added = path.read_bytes()
    assert added.startswith(spelling(text)[0].encode())
    assert b"\r" not in added or added.count(b"\r\n") == added.count(b"\n")
    remove_entry(path)
    assert path.read_bytes() == spelling(text).encode()


def test_comments_stay_beside_their_subjects(home):
    add_entry(path := write(home / "a.json", COMMENTED))
    assert '*/"}, // why a\n\t\t"lore": {\n\t\t\t"url"' in path.read_text()
    add_entry(path := write(home / "a.toml", TOML))
    assert path.read_text().startswith(TOML)
    write(path, path.read_text() + "\n# added later\n[later]\nn = 2\n")
    remove_entry(path)
    assert path.read_text() == TOML + "\n# added later\n[later]\nn = 2\n"


@pytest.mark.parametrize(
    "text",
    [
        'servers = { a = { url = "x" } }\n',
        'servers.a.url = "x"',
        '[servers]\nlore = { url = "old" }\na.url = "x"\n',
        '[servers.lore]\nurl = "old"\n[servers.a]\nurl = "x"\n[servers.lore.headers]\nAuthorization = "old"\n',
    ],
)
def test_every_way_to_write_a_toml_table_is_edited(home, text):
    add_entry(path := write(home / "a.toml", text))
    remove_entry(path)
    assert tomllib.loads(path.read_text()) == {"servers": {"a": {"url": "x"}}}


@pytest.mark.parametrize("text", ["", " \n", "// only a comment"])
def test_a_blank_file_holds_nothing(home, text):
    add_entry(path := write(home / "a.json", text))
    assert text.strip() in path.read_text()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '// x\n{"a": 1\n"b": 2}', "not valid JSON: .*line 3"),
        ("a.json", "[]", "an object at its top level"),
        ("a.json", '{"servers": []}', "an object at servers"),
        ("a.json", "{}".encode("utf-16"), "not saved as UTF-8"),
        ("a.toml", "a = ", "not valid TOML"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_with_the_cause(home, name, content, cause):
    with pytest.raises(Invalid, match=cause):
        add_entry(write(home / name, content))


def test_a_link_and_a_mode_are_kept(home):
    target = write(home / "dotfiles" / "a.json", "{}")
    target.chmod(0o664)
    (link := home / "a.json").symlink_to(target)
    add_entry(link)
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o664
    assert list(target.parent.iterdir()) == [target]


TEXTS = st.text('a/*,"\\]}: é', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS, lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=5
)


@given(st.dictionaries(TEXTS, VALUES, min_size=1), TEXTS, VALUES, st.sampled_from([None, 2, "\t"]))
def test_an_edit_of_the_text_is_that_edit_of_the_values(values, key, value, indent):
    text = json.dumps(values, indent=indent).replace("\n", ' // a "note", }\n')
    assert jsonc.loads(jsonc.put(text, [key], value)) == values | {key: value}
    for gone in values:
        assert jsonc.loads(jsonc.remove(text, [gone])) == {name: kept for name, kept in values.items() if name != gone}
