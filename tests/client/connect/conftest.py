import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from loreproject.cli.main import main
from tests.support.stack import free_port

HOST_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A throwaway HOME, and a local server's port at which nothing listens."""
    for name in (*HOST_VARIABLES, "API_TOKEN", "LORE_API_TOKEN", "LORE_BASE_URL", "LORE_HOST"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LORE_HOME", str(tmp_path / "server"))
    monkeypatch.setenv("LORE_PORT", str(free_port()))
    return tmp_path


@pytest.fixture
def server(api, live_server, monkeypatch):
    """The real application as the local server, with its admin token in the home's file."""
    monkeypatch.setenv("LORE_HOST", live_server.thread.host)
    monkeypatch.setenv("LORE_PORT", str(live_server.thread.port))
    write(Path(os.environ["LORE_HOME"], "token"), f"{api.token}\n")
    return live_server.url


def lore(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def snapshot(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
