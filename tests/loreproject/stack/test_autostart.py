import os
import plistlib
import shutil
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest

AWKWARD = "a b\"c'd\\e$HOME`id`%h#<&\nf"
# It remembers whether the service is loaded, and fails the verb named by FAILING.
MANAGER = """#!/bin/sh
echo "$*" >> "$HOME/calls"
case " $* " in *" $FAILING "*) echo "it is broken" >&2; exit 1;; esac
case $1 in
  list) test -s "$HOME/loaded";;
  bootstrap) echo yes > "$HOME/loaded";;
  bootout) : > "$HOME/loaded";;
esac
"""


class Machine:
    def __init__(self, home):
        self.home, self.programs = home, home / "bin"
        self.programs.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.environment = {
            "HOME": str(home),
            "PATH": str(self.programs),
            "LORE_HOME": "data",
            "LORE_PORT": str(self.port),
            "API_TOKEN": AWKWARD,
            "LORE_API_TOKEN": "an agent's",
            "OTHER_SECRET": "unrelated",
        }
        self.unit = home / ".config/systemd/user/lore-server.service"
        self.agent = home / "Library/LaunchAgents/local.lore-server.plist"

    def provide(self, program):
        (self.programs / program).write_text(MANAGER)
        (self.programs / program).chmod(0o755)

    def service(self, verb, status=0, **environment):
        command = [Path(sys.executable).with_name("lore"), "service", verb]
        result = subprocess.run(
            command, env=self.environment | environment, cwd=self.home, capture_output=True, text=True
        )
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    @property
    def calls(self):
        return (self.home / "calls").read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_systemd_gets_a_unit_and_a_private_file_of_settings(machine):
    machine.provide("systemctl")
    assert "a b" not in machine.service("install") + machine.unit.read_text()
    assert machine.calls[-2:] == ["--user enable lore-server.service", "--user restart lore-server.service"]
    settings = machine.unit.with_suffix(".env")
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600
    # systemd reads double quotes as a POSIX shell does.
    script = '. "$0"; printf "%s|" "$API_TOKEN" "$LORE_HOME" "$LORE_API_TOKEN$OTHER_SECRET"'
    read = subprocess.check_output(["/bin/sh", "-c", script, settings], env={}, text=True)
    assert read == f"{AWKWARD}|{machine.home / 'data'}||"

    machine.service("uninstall")
    assert "--user disable --now lore-server.service" in machine.calls
    assert not list(machine.unit.parent.iterdir())
    assert "No service" in machine.service("uninstall")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(machine):
    machine.provide("systemctl")
    machine.service("install")
    result = subprocess.run(["systemd-analyze", "verify", machine.unit], capture_output=True, text=True)
    assert result.returncode == 0 and "lore-server" not in result.stderr, result.stderr


def test_launchd_gets_a_private_agent_and_a_second_install_replaces_it(machine):
    machine.provide("launchctl")
    machine.service("install")
    with socket.create_server(("127.0.0.1", machine.port)):  # the running service
        machine.service("install", HF_ENDPOINT="https://mirror.invalid")
    agent = plistlib.loads(machine.agent.read_bytes())
    assert agent["ProcessType"] == "Interactive"
    assert agent["EnvironmentVariables"]["API_TOKEN"] == AWKWARD
    assert agent["EnvironmentVariables"]["HF_ENDPOINT"] == "https://mirror.invalid"
    assert stat.S_IMODE(machine.agent.stat().st_mode) == 0o600
    assert "Start the server" in subprocess.check_output([*agent["ProgramArguments"], "--help"], text=True)

    machine.service("uninstall")
    changes = [call for call in machine.calls if call.startswith("boot")]
    domain = f"gui/{os.getuid()}"
    assert changes == [f"bootstrap {domain} {machine.agent}", f"bootout {domain}/local.lore-server"] * 2
    assert not machine.agent.exists()


def test_without_a_manager_it_says_so_and_writes_nothing(machine):
    assert "Neither" in machine.service("install", status=1)
    machine.provide("systemctl")
    assert "Neither" in machine.service("install", status=1, FAILING="show-environment")
    assert not machine.unit.parent.exists()


def test_a_taken_port_and_a_failing_manager_are_reported(machine):
    machine.provide("systemctl")
    with socket.create_server(("127.0.0.1", machine.port)):
        assert "is taken" in machine.service("install", status=1)
    assert "it is broken" in machine.service("install", status=1, FAILING="restart")
