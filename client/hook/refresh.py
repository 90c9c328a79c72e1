"""The clones in which the user has synced, and starting their refresh without waiting for it."""

import os
import sys

from client.hook import quick_json
from client.hook.config import Server, client_folder
from client.hook.files import read_bytes
from client.hook.project import repositories_around

Synced = dict[str, dict[str, str]]  # by a clone's main folder and a server's URL, the worktree that was synced


def synced_file() -> str:
    """Not in the clone, where whoever hands it over could have put it."""
    return os.path.join(client_folder(), "synced.json")


def synced_clones() -> Synced:
    try:
        return {clone: dict(servers) for clone, servers in dict(quick_json.loads(read_bytes(synced_file()))).items()}
    except (OSError, ValueError, TypeError):  # the next `lore sync` writes it anew
        return {}


def refresh_in_background(host: str, server: Server, folder: str) -> None:
    if not ((synced := synced_clones()) and (repositories := repositories_around(folder))):
        return
    if worktree := synced.get(repositories[0].main_root, {}).get(server.base_url):
        # -P, or Python would import from the user's folder. The host waits for whoever holds the hook's streams.
        command = [sys.executable, "-P", "-m", "loreproject", "sync", "--refresh", "--host", host, worktree]
        streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        os.posix_spawn(sys.executable, command, os.environ, file_actions=streams, setsid=True)
