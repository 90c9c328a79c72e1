"""Has the user's service manager run `lore up` from login."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path

from loreproject.stack.errors import StartError
from loreproject.stack.folders import write_private
from loreproject.stack.home import APP_NAME, Home
from loreproject.stack.supervisor import succeeds

# -P keeps the working folder, which is the user's home, off the import path.
COMMAND = (sys.executable, "-P", "-m", "loreproject", "up")
RESTART_DELAY_S = 10
STOP_TIMEOUT_S = 90
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
SERVER_VARIABLES = re.compile(
    r"(LORE|HF)_\w+|API_TOKEN|DATABASE_URL|REDIS_URL|PATH|(?i:(https?|all|no)_proxy)", re.ASCII
)
CLIENT_VARIABLES = ("LORE_BASE_URL", "LORE_API_TOKEN", "LORE_PROMPT_TIMEOUT_MS")


def service_environment(home: Home) -> dict[str, str]:
    """What `lore up` would read in this shell. Paths are made absolute, since the service starts elsewhere."""
    carried = {
        name: value
        for name, value in os.environ.items()
        if SERVER_VARIABLES.fullmatch(name) and name not in CLIENT_VARIABLES
    }
    paths = {name: Path(value).absolute() for name in CERTIFICATE_VARIABLES if (value := os.environ.get(name))}
    paths |= {"LORE_HOME": home.root, "LORE_CACHE": home.cache}
    return carried | {name: str(path) for name, path in paths.items()}


class ServiceManager(ABC):
    definition: Path
    log_command: str

    @abstractmethod
    def install(self, environment: dict[str, str]) -> None:
        """Write the definition and start the service, or restart it."""

    @abstractmethod
    def uninstall(self) -> None:
        """Stop the service and remove what `install` wrote."""


class Systemd(ServiceManager):
    UNIT = f"{APP_NAME}.service"

    def __init__(self) -> None:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
        self.definition = folder / self.UNIT
        # Not in the unit, whose settings `systemctl show` gives out.
        self.environment_file = folder / f"{APP_NAME}.env"
        self.log_command = f"journalctl --user -u {APP_NAME}"

    def install(self, environment: dict[str, str]) -> None:
        lines = (f"{name}={_quoted(value, '$`')}\n" for name, value in sorted(environment.items()))
        _write(self.environment_file, "".join(lines))
        _write(self.definition, self._unit())
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.UNIT)
        _run("systemctl", "--user", "restart", self.UNIT)

    def uninstall(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.UNIT)
        self.definition.unlink()
        self.environment_file.unlink(missing_ok=True)
        _run("systemctl", "--user", "daemon-reload")

    def _unit(self) -> str:
        command = " ".join(_quoted(word).replace("%", "%%") for word in COMMAND)
        # The colon turns off the expansion of $. KillMode=mixed lets `lore up` stop its servers in order.
        return f"""\
[Unit]
Description=Lore memory server

[Service]
ExecStart=:{command}
EnvironmentFile=%E/systemd/user/{self.environment_file.name}
Restart=on-failure
RestartSec={RESTART_DELAY_S}
KillMode=mixed
TimeoutStopSec={STOP_TIMEOUT_S}

[Install]
WantedBy=default.target
"""


class Launchd(ServiceManager):
    LABEL = f"local.{APP_NAME}"

    def __init__(self) -> None:
        self.definition = Path.home() / "Library" / "LaunchAgents" / f"{self.LABEL}.plist"
        self.log = Path.home() / "Library" / "Logs" / f"{APP_NAME}.log"
        self.log_command = f"tail ~/{self.log.relative_to(Path.home())}"

    def install(self, environment: dict[str, str]) -> None:
        agent = {
            "Label": self.LABEL,
            "ProgramArguments": COMMAND,
            "EnvironmentVariables": environment,
            # Any other type is throttled, and the user waits for each recall. Adaptive would need XPC.
            "ProcessType": "Interactive",
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_DELAY_S,
            "ExitTimeOut": STOP_TIMEOUT_S,
            "StandardOutPath": str(self.log),
            "StandardErrorPath": str(self.log),
        }
        self._stop()
        _write(self.log, "")  # private, since it gets the link that creates the first account
        _write(self.definition, plistlib.dumps(agent).decode())
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.definition))

    def uninstall(self) -> None:
        self._stop()
        self.definition.unlink()

    def _stop(self) -> None:
        if succeeds("launchctl", "list", self.LABEL):
            _run("launchctl", "bootout", f"gui/{os.getuid()}/{self.LABEL}")
        # `bootout` may return before the service has ended, and `bootstrap` fails until then.
        deadline = time.monotonic() + STOP_TIMEOUT_S
        while succeeds("launchctl", "list", self.LABEL) and time.monotonic() < deadline:
            time.sleep(0.2)


def service_manager() -> ServiceManager:
    if shutil.which("launchctl"):
        return Launchd()
    # Containers and WSL often have the program but no manager behind it.
    if shutil.which("systemctl") and succeeds("systemctl", "--user", "show-environment"):
        return Systemd()
    raise StartError(
        "Neither a systemd user session nor launchd is available here, so nothing was changed. "
        "Run `lore up` from your own supervisor, or in a terminal."
    )


def _quoted(value: str, also_special: str = "") -> str:
    escaped = "".join(f"\\{character}" if character in f'\\"{also_special}' else character for character in value)
    return f'"{escaped}"'


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)  # an old file would keep its mode
        write_private(file, text)
    except OSError as error:
        raise StartError(f"Cannot write {file}: {error.strerror}.") from error


def _run(*command: str) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise StartError(f"`{' '.join(command)}` failed: {(result.stderr or result.stdout).strip()}")
