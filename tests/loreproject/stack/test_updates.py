"""The embedded programs take patch releases, here from a channel of tiny packages in a folder."""

import io
import json
import os
import tarfile

import pytest

from loreproject.stack import downloads
from loreproject.stack.programs import editions_in, in_use, install_programs

PROGRAMS = {"postgresql": ("initdb", "postgres"), "pgvector": (), "redis-server": ("redis-server",)}
FIRST = {"postgresql": "18.1", "pgvector": "0.8.1", "redis-server": "8.6.0"}


class Channel:
    def __init__(self, folder):
        self.folder, self.packages = folder / "noarch", {}
        self.folder.mkdir(parents=True)

    def publish(self, name, version, exit_status=0):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
        programs = {f"bin/{program}": f"#!/bin/sh\nexit {exit_status}\n" for program in PROGRAMS[name]}
        paths = {"paths_version": 1, "paths": [{"_path": path, "path_type": "hardlink"} for path in programs]}
        files = programs | {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths)}
        with tarfile.open(self.folder / (file := f"{name}-{version}-0.tar.bz2"), "w:bz2") as package:
            for path, text in files.items():
                entry = tarfile.TarInfo(path)
                entry.size, entry.mode = len(text), 0o755
                package.addfile(entry, io.BytesIO(text.encode()))
        self.packages[file] = index
        (self.folder / "repodata.json").write_text(json.dumps({"packages": self.packages, "packages.conda": {}}))


@pytest.fixture
def channel(tmp_path, monkeypatch):
    channel = Channel(tmp_path / "channel")
    for name, version in FIRST.items():
        channel.publish(name, version)
    monkeypatch.setenv("LORE_CONDA_CHANNEL", channel.folder.parent.as_uri())
    monkeypatch.setattr(downloads, "is_root", lambda: False)  # `nobody` cannot enter pytest's folders
    monkeypatch.setattr(downloads, "NEEDED_BYTES", 0)
    return channel


@pytest.fixture
def cache(tmp_path, channel):
    (cache := tmp_path / "cache").mkdir()
    downloads.install(cache)
    return cache


def update_a_month_later(cache):
    os.utime(editions_in(cache)[-1].mark, (0, 0))
    return downloads.update(cache)


def test_a_patch_release_is_taken_when_a_check_is_due_and_a_major_one_never(cache, channel):
    for name, version in {"postgresql": "19.0", "pgvector": "0.9.0", "redis-server": "9.0.0"}.items():
        channel.publish(name, version)
    assert update_a_month_later(cache) is None
    channel.publish("pgvector", "0.8.4")
    assert downloads.update(cache) is None
    later = update_a_month_later(cache)
    assert [edition.versions() for edition in editions_in(cache)] == [FIRST, FIRST | {"pgvector": "0.8.4"}]
    assert install_programs(cache, pytest.fail) == later.prefix / "bin"


def test_a_release_that_does_not_run_and_a_channel_that_is_gone_change_nothing(cache, channel, capsys):
    (first,) = editions_in(cache)
    channel.publish("postgresql", "18.2", exit_status=1)
    for is_tried_again_soon in (False, True):
        os.utime(first.mark, (0, 0))
        assert downloads.main("update", cache) == 1
        assert "the present ones stay" in capsys.readouterr().out
        assert (list(cache.glob("programs-*")), first.is_due_for_check) == ([first.prefix], is_tried_again_soon)
        (channel.folder / "repodata.json").unlink(missing_ok=True)


def test_old_programs_are_removed_once_no_server_runs_them(cache, channel):
    with in_use(install_programs(cache, pytest.fail)):
        for version in ("18.2", "18.3"):
            channel.publish("postgresql", version)
            update_a_month_later(cache)
        downloads.update(cache)
        assert len(editions_in(cache)) == 3
    downloads.update(cache)
    assert [edition.versions()["postgresql"] for edition in editions_in(cache)] == ["18.2", "18.3"]
