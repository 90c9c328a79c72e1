"""One sync of one clone: whether it may and must happen, and carrying it out."""

import json
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from client.api import connected_server
from client.hook.config import Server
from client.hook.project import OFF, PROJECT_FILE, find_project, repositories_around
from client.hook.refresh import synced_clones, synced_file
from client.sync import api
from client.sync.clone import NO_REMOTE, Clone, remote_identity
from client.sync.listing import Listing, list_docs
from client.sync.sending import Difference
from common.errors import Conflict, Invalid


def could_sync(folder: Path, base_url: str) -> bool:
    """Whether it is in a repository that has memory on, and has not been synced to this server."""
    repositories = repositories_around(folder)
    if not repositories or find_project(folder).mode == OFF:
        return False
    return base_url not in synced_clones().get(repositories[0].main_root, {})


class Sync:
    def __init__(self, folder: Path, host: str | None, *, even_if_off: bool = False) -> None:
        if not (repositories := repositories_around(folder)):
            raise Invalid(
                f"{folder.resolve()} is not in a git repository. `lore import` copies any folder of Markdown."
            )
        self._main_root, self.clone = repositories[0].main_root, Clone(Path(repositories[0].root))
        project = find_project(self.clone.root)
        if OFF in (project.mode, find_project(folder).mode) and not even_if_off:
            raise Invalid(f'Memory is "off" here, so nothing was sent. Change "mode" in {PROJECT_FILE} to sync.')
        self.server: Server = connected_server(host)
        self.state = api.read_state(
            self.server, project=project.uri, repo_name=project.repo_name, dir_name=project.dir_name
        )

    @cached_property
    def listing(self) -> Listing:
        return list_docs(self.clone)

    @property
    def needs_consent(self) -> bool:
        is_known = self.state.followed and self.server.base_url in synced_clones().get(self._main_root, {})
        return not (is_known or api.is_on_this_machine(self.server))

    @property
    def is_behind(self) -> bool:
        followed, tip = self.state.followed, self.clone.tip
        if not followed or followed.commit == tip.commit:
            return False
        if self.clone.has_held(followed.commit):
            return False
        return tip.commit in followed.earlier_commits or self.clone.is_before(followed.commit, followed.committed_at)

    @property
    def has_same_docs(self) -> bool:
        return self.state.followed is not None and self.state.followed.stamp == self.listing.stamp

    @property
    def is_settled(self) -> bool:
        """Whether the server has all of a sync of this commit."""
        followed = self.state.followed
        return followed is not None and bool(followed.stamp) and followed.commit == self.clone.tip.commit

    def check_remote(self, moved_from: str = "") -> None:
        """A repository that had no remote is still the same once it has one."""
        if not (followed := self.state.followed) or followed.remote == self.clone.identity:
            return
        if moved_from and followed.remote in (moved_from, remote_identity(moved_from)):
            return
        if not (followed.remote.startswith(NO_REMOTE) and followed.remote == self.clone.identity_without_remote):
            raise Conflict(
                f"{self.state.project} follows {followed.remote}, and this is {self.clone.identity}, so nothing was "
                f'changed. Give this one a project of its own, with {{"project": "project://NAME"}} in {PROJECT_FILE}. '
                "If the repository has moved, name its old URL with --moved-from."
            )

    def send(self, difference: Difference, on_progress: Callable[[float], None] = lambda share: None) -> Counter[str]:
        """After `check_remote`. Returns how many sections were added, changed, removed and kept."""
        followed, tip = self.state.followed, self.clone.tip
        about = {
            "project": self.state.project,
            "remote": self.clone.identity,
            "former_remote": followed.remote if followed else "",
            "commit": tip.commit,
            "committed_at": datetime.fromtimestamp(min(tip.committed_at, time.time()), UTC).isoformat(),
        }
        turn, requests = followed.turn if followed else 0, difference.requests(self.listing.stamp)
        counts: Counter[str] = Counter()
        for number, request in enumerate(requests):
            on_progress(number / len(requests))
            reply = api.call(self.server, "POST", {**about, **request, "turn": turn})
            turn = reply.pop("turn")
            counts.update(reply)
        return counts

    def remove(self) -> Counter[str]:
        """After `check_remote`."""
        self.keep_fresh(False)
        if not (followed := self.state.followed):
            return Counter()
        return Counter(api.call(self.server, "DELETE", project=self.state.project, remote=followed.remote))

    def keep_fresh(self, wanted: bool = True) -> None:
        """Whether a session's start refreshes it. That reads this worktree, since another may lack its .loreignore."""
        before = synced_clones()
        servers = {url: root for url, root in before.get(self._main_root, {}).items() if url != self.server.base_url}
        servers |= {self.server.base_url: str(self.clone.root)} if wanted else {}
        if servers != before.get(self._main_root, {}):
            from client.connect.files import replace_file

            synced = {clone: each for clone, each in (before | {self._main_root: servers}).items() if each}
            replace_file(Path(synced_file()), json.dumps(synced, indent=2).encode(), 0o600)
