"""Writers and prompts that keep going while something is broken."""

import itertools
import random
import threading
import time
from dataclasses import dataclass

import httpx

from tests.support.stack import eventually

NO_ANSWER = 0
_numbers = itertools.count()


@dataclass
class Prompt:
    status: int
    took_s: float


class Traffic:
    def __init__(self, stack):
        self.prompts = []
        # By URI, the contents that it may have: the last acknowledged, or a later one whose reply was lost.
        self.acknowledged = {}
        self.writes = 0
        self.write_statuses = set()
        self._stop = threading.Event()
        loops = (self._write, self._write, self._prompt, self._prompt)
        self._threads = [threading.Thread(target=loop, args=[stack.client()]) for loop in loops]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        self.go_on()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def go_on(self, count=6):
        """Wait until this many more writes have been acknowledged, and as many prompts sent."""
        writes, prompts = self.writes + count, len(self.prompts) + count
        eventually(lambda: self.writes >= writes and len(self.prompts) >= prompts)

    def _write(self, api):
        rng, own = random.Random(next(_numbers)), []
        while not self._stop.wait(0.1):
            number = next(_numbers)
            content = (
                f"Service {number} listens on port {8000 + number}. Its logs are kept for {rng.randrange(90)} days."
            )
            if own and rng.random() < 0.6:
                uri = rng.choice(own)
                self.acknowledged[uri].add(content)
                status = _status(api.node, "PUT", uri, {"content": content})
            else:
                uri = f"traffic://{number}"
                status = _status(api.try_create, uri, content)
                own += [uri] * (status == 200)
            self.write_statuses.add(status)
            if status == 200:
                self.acknowledged[uri] = {content}
                self.writes += 1

    def _prompt(self, api):
        while not self._stop.wait(0.05):
            event = {
                "runtime": {"runtime_family": "codex"},
                "event": {"name": "prompt.submit"},
                "normalized": {"session_id": "s1", "prompt": f"which port does service {next(_numbers)} use?"},
            }
            started = time.monotonic()
            self.prompts.append(
                Prompt(_status(api.send, "POST", "/lifecycle/event", event), time.monotonic() - started)
            )


def _status(send, *arguments):
    try:
        return send(*arguments).status_code
    except httpx.TransportError:
        return NO_ANSWER
