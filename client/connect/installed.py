"""Which hosts this machine has."""

import shutil
from pathlib import Path

from client.hosts import HOSTS, LORE_PLUGINS, PLUGIN_HOSTS, Host


def installed_hosts() -> dict[str, Host]:
    return {name: host for name, describe in HOSTS.items() if _is_installed(name, host := describe())}


def _is_installed(name: str, host: Host) -> bool:
    if name in PLUGIN_HOSTS:
        return (Path.home() / f".{name}").is_dir()
    return name != LORE_PLUGINS and (host.folder.is_dir() or bool(shutil.which(host.program)))
