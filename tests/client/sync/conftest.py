import json
import os
import subprocess
from itertools import count

import pytest
from click.testing import CliRunner

from access.models import Scope
from access.tokens import save_token
from client.sync.clone import Clone
from client.sync.reading import read_docs
from loreproject.cli.main import main

CLOCK = count(1_700_000_000, 60)


class Repo:
    """A real git repository."""

    def __init__(self, root):
        self.root = root

    def git(self, *arguments):
        moment = f"{next(CLOCK)} +0000"
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        environment = os.environ | {"GIT_COMMITTER_DATE": moment}
        subprocess.run(["git", *identity, *arguments], cwd=self.root, env=environment, check=True, capture_output=True)

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change")

    def clone(self, folder, *options):
        root = self.root.parent / folder / self.root.name
        self.git("clone", *options, self.root.as_uri(), str(root))
        return Repo(root)

    def read(self):
        return read_docs(Clone(self.root))

    def sync(self, *options, fails=False):
        result = CliRunner().invoke(main, ["sync", str(self.root), *options], catch_exceptions=False)
        assert fails in (None, bool(result.exit_code)), result.output
        return result.output


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "shop").mkdir()
    repo = Repo(tmp_path / "shop")
    repo.git("init", "--initial-branch", "main")
    return repo


@pytest.fixture
def connected(repo, api, live_server, tmp_path):
    """The server, over HTTP and with an agent's token."""
    save_token("agent", Scope.WRITE, "sesame")
    (tmp_path / ".lore").mkdir()
    (tmp_path / ".lore/config.json").write_text(json.dumps({"base_url": live_server.url, "api_token": "sesame"}))
