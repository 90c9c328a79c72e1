"""A supervisor stops all the processes of its own home, and no others."""

import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from loreproject.stack.folders import prepare_home
from loreproject.stack.home import Home
from loreproject.stack.stores import start_stores
from loreproject.stack.supervisor import Supervisor
from tests.support.stack import survivors

KILLED_SUPERVISOR = """
import os, pathlib, psutil, sys
from loreproject.stack.home import Home
from loreproject.stack.supervisor import Service, Supervisor
with Supervisor(Home(pathlib.Path(sys.argv[1]), pathlib.Path("/")), print) as supervisor:
    supervisor.start(Service("sleeper", sys.argv[2:]))
    print(*(child.pid for child in psutil.Process().children()), flush=True)
    os._exit(1)
"""


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o711)
        prepare_home(home := Home(Path(folder, "home").resolve(), Home.from_environment().cache))
        yield home


def orphans_in(home, *command):
    done = subprocess.run([sys.executable, "-c", KILLED_SUPERVISOR, home.root, *command], stdout=subprocess.PIPE)
    return [psutil.Process(int(pid)) for pid in done.stdout.split()]


def stores_answer(home):
    with psycopg.connect(home.database_url) as database, redis.Redis.from_url(home.redis_url) as broker:
        return Path(database.execute("show data_directory").fetchone()[0]) == home.database and broker.ping()


def test_a_copy_of_a_running_home_starts_under_any_name_and_leaves_the_original_alone(home):
    copy = Home(home.root.with_name("""a "copy's" é 家"""), home.cache)
    with Supervisor(home, print) as original:
        start_stores(home, original, print)
        subprocess.run(["cp", "-a", home.root, copy.root], check=True)
        with Supervisor(copy, print) as second:
            start_stores(copy, second, print)
            assert stores_answer(copy)
        assert stores_answer(home)


@pytest.mark.parametrize("record", [b"", b"\0\xff", b"[1]", b'{"web": [1]}', b'{"web": ["x", null, 1]}'])
def test_what_a_killed_supervisor_left_is_stopped_whatever_is_in_its_record(home, record):
    orphans = orphans_in(home, "sleep", "60")
    (home.root / "processes.json").write_bytes(record)
    with Supervisor(home, print):
        assert (len(orphans), survivors(orphans)) == (2, [])


def test_one_whose_environment_cannot_be_read_is_found_in_the_record(home):
    orphans = orphans_in(home, "env", "-i", "sleep", "60")
    with Supervisor(home, print):
        assert (len(orphans), survivors(orphans)) == (2, [])
