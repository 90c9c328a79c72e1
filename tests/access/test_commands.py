from zipfile import ZipFile

from click.testing import CliRunner
from django.test import Client

from access.models import FinalExport, Person, Token
from access.tokens import grant_for
from loreproject.cli.main import main
from tests.support.api import Api


def lore(*arguments, status=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output if status else done.stdout


def test_a_person_from_their_invitation_to_their_removal(api, tmp_path):
    assert Client().get(lore("people", "add", "member").strip()).status_code == 200
    assert "member  invited     member" in lore("people", "list")
    assert "Only an owner's" in lore("token", "create", "test", "--for", "member", "--admin", status=1)
    agent = Api(lore("token", "create", "test", "--for", "member").strip())
    assert "member    test" in lore("token", "list")
    assert "--for PERSON" in lore("token", "revoke", "test", status=2)
    agent.create("personal://diary")
    assert "Wrote 0 " in lore("export", tmp_path / "first")
    assert "Wrote 1 " in lore("--as", "member", "export", tmp_path / "member")
    assert "Nobody here" in lore("--as", "nobody", "export", tmp_path / "nobody", status=1)
    assert "Nobody was removed" in lore("people", "remove", "member", "--export", tmp_path / "no/file", status=1)
    assert agent.exists("personal://diary")
    lore("people", "remove", "member", "--export", tmp_path / "left.zip")
    assert any(name.endswith("diary.md") for name in ZipFile(tmp_path / "left.zip").namelist())
    assert (tmp_path / "left.zip").stat().st_mode & 0o077 == 0
    assert (grant_for(agent.token), FinalExport.objects.count()) == (None, 0)


def test_an_old_token_is_handed_over_at_once(api):
    api.create("personal://old")
    Person.objects.update(is_stand_in=True)
    Token.objects.update(is_unclaimed=True)
    lore("people", "add", "other", "--owner")
    assert "(to hand over)" in lore("token", "list")
    assert "Memories copied: 1" in lore("token", "hand", "test", "--to", "other", "--copy")
    lore("token", "revoke", "test")
    assert not Token.objects.exists()
