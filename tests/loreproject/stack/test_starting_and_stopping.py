import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import pytest

from loreproject.stack.folders import prepare_home
from loreproject.stack.home import Home
from loreproject.stack.programs import install_programs
from providers.embedders.base import DEFAULT_MODEL
from providers.embedders.local import LocalEmbedder
from tests.support.stack import Stack, eventually, free_port, survivors


@pytest.fixture
def nowhere():
    return f"http://127.0.0.1:{free_port()}"


@pytest.fixture
def empty_cache():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


def test_it_stops_on_a_signal_keeps_its_memories_and_starts_again_offline(nowhere):
    with Stack() as stack:
        token = stack.start().api.token
        stack.api.create("notes://kept", "Still here.")
        assert "already running" in stack.lore("up", status=1)
        stack.environment |= {"HF_ENDPOINT": nowhere, "LORE_CONDA_CHANNEL": nowhere}
        for number in (signal.SIGINT, signal.SIGTERM):
            children = stack.descendants()
            stack.process.send_signal(number)
            assert stack.process.wait(60) == 0
            assert (len(children) > 5, survivors(children)) == (True, [])
            if number == signal.SIGINT:
                stack.start()
                eventually(stack.api.is_healthy)
                assert (stack.api.token, stack.api.read("notes://kept")["content"]) == (token, "Still here.")
        assert "lore up" in stack.lore("status", status=1)
        assert "FAULT database" in stack.lore("doctor", status=1)


def test_a_signal_during_the_first_start_leaves_nothing_behind_and_nothing_broken():
    with Stack(API_TOKEN="given") as stack:
        stack.launch()
        eventually(lambda: "Creating the database" in stack.output, 600)
        children = eventually(stack.descendants)
        stack.process.terminate()
        assert (stack.process.wait(60), survivors(children)) == (0, [])
        assert stack.start().api.is_healthy()
        assert not stack.home.token_file.exists()


def test_it_says_plainly_what_is_wrong(nowhere, empty_cache):
    with Stack() as stack, socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is taken" in stack.lore("up", status=1, LORE_PORT=str(taken.getsockname()[1]))
        assert "LORE_PORT is 'http'" in stack.lore("up", status=1, LORE_PORT="http")
        assert "Could not download" in stack.lore(
            "up", status=1, LORE_CACHE=str(empty_cache), LORE_CONDA_CHANNEL=nowhere
        )
        elsewhere = {
            "DATABASE_URL": nowhere.replace("http", "postgresql") + "/db",
            "REDIS_URL": nowhere.replace("http", "redis"),
        }
        assert "Check DATABASE_URL" in stack.lore("up", status=1, **elsewhere)


def test_without_the_model_it_starts_with_keywords_and_keeps_trying(nowhere, empty_cache):
    shared = Home.from_environment()
    prepare_home(shared)
    programs = install_programs(shared.cache, print).parent
    LocalEmbedder(DEFAULT_MODEL).prepare()
    (empty_cache / programs.name).symlink_to(programs)
    with Stack(LORE_CACHE=str(empty_cache), HF_ENDPOINT=nowhere) as stack:
        api = stack.start().api
        assert "keyword recall only" in stack.output
        api.create("notes://a", "Zephyrpay refunds are approved by finance.")
        assert api.shown("who approves zephyrpay refunds?") == ["notes://a"]
        assert (api.index()["pending"], "HF_ENDPOINT" in api.index()["error"]) == (1, True)

        shutil.copytree(shared.cache / "models", empty_cache / "arriving")
        for model in filter(Path.is_dir, (empty_cache / "arriving").iterdir()):
            model.rename(empty_cache / "models" / model.name)
        eventually(api.is_healthy)


def test_a_home_too_deep_for_a_socket_path_gets_a_short_private_folder():
    homes = [Home(Path("/", name * 100), Path("/cache")) for name in "ab"]
    assert homes[0].sockets != homes[1].sockets
    assert len(os.fsencode(homes[0].sockets / ".s.PGSQL.5432")) < 100
