import io
import random
import subprocess
import sys
import textwrap

import pytest

from loreproject.stack import logs
from loreproject.stack.errors import StartError
from loreproject.stack.folders import prepare_home
from loreproject.stack.home import Home
from loreproject.stack.supervisor import Service, Supervisor
from tests.support.stack import eventually

LINE = b"x" * 9_999 + b"\n"


@pytest.fixture
def home(tmp_path):
    prepare_home(home := Home(tmp_path / "home", tmp_path / "cache"))
    return home


def oldest_first(folder, name):
    return sorted(folder.glob(f"{name}*"), reverse=True)


@pytest.mark.parametrize("size", [0, 5_000, 25_000, 200_000])
def test_the_files_hold_the_end_of_any_output_byte_for_byte_and_are_bounded(tmp_path, size):
    written = random.Random(size).randbytes(size)
    logs.copy_to_log(io.BytesIO(written), str(tmp_path / "web.log"), max_bytes=10_000)
    pieces = [file.read_bytes() for file in oldest_first(tmp_path, "web.log")]
    kept = b"".join(pieces)
    assert written.endswith(kept)
    assert min(size, 25_000) <= len(kept) <= (logs.OLD_FILES + 1) * 10_000


def test_a_failure_quotes_the_last_words(home):
    with pytest.raises(StartError, match="the cause"), Supervisor(home, print) as supervisor:
        supervisor.start(Service("doomed", ["sh", "-c", "echo the cause >&2"], is_ready=lambda: False))


def test_a_service_goes_on_logging_and_rotating_after_the_supervisor_is_killed(home):
    """It writes far more than a pipe holds."""
    count = logs.MAX_FILE_BYTES // len(LINE) + 100
    supervisor = f"""
        import os, pathlib, signal
        from loreproject.stack.home import Home
        from loreproject.stack.supervisor import Service, Supervisor
        talk = "sleep 0.2; yes {LINE.decode().strip()} | head -n {count}"
        with Supervisor(Home(pathlib.Path({str(home.root)!r}), pathlib.Path("/")), print) as supervisor:
            supervisor.start(Service("talker", ["sh", "-c", talk]))
            os.kill(os.getpid(), signal.SIGKILL)
    """
    assert subprocess.run([sys.executable, "-c", textwrap.dedent(supervisor)]).returncode == -9

    def logged():
        return b"".join(file.read_bytes() for file in oldest_first(home.logs, "talker.log"))

    eventually(lambda: (home.logs / "talker.log.1").exists() and logged() == LINE * count, 20)
    assert (home.logs / "talker.log.1").stat().st_size <= logs.MAX_FILE_BYTES
