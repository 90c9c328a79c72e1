"""One run of `lore enrich`. The server words each question and reads each answer; this side carries them."""

import secrets
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from client.api import call, connected_server
from client.enrich.programs import Program
from client.hook.project import OFF, ONLY, PROJECT_FILE, find_project
from common.batches import batches
from common.errors import ConnectionTestFailed, Invalid

MAX_FRUITLESS_CALLS = 3


class Enrichment:
    def __init__(self, folder: Path, host: str | None, languages: Sequence[str] = ()) -> None:
        self._project, self._languages = find_project(folder), languages
        if self._project.mode == OFF:
            raise Invalid(f'Memory is "off" here, so nothing was sent. Change "mode" in {PROJECT_FILE} to enrich.')
        self._server = connected_server(host)
        self.name = f"enrich-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.calls = self.written = 0

    def plan(self, *, everywhere: bool, view_llm: bool) -> dict[str, Any]:
        if everywhere and self._project.mode == ONLY:
            raise Invalid(f'"mode" in {PROJECT_FILE} is "only", which hides other projects. Leave out --all.')
        return self._post("plan", everywhere=everywhere, view_llm=view_llm)

    def undo(self, run: str) -> dict[str, Any]:
        return self._post("undo", run=run)

    def carry_out(self, planned: Sequence[Sequence[str]], program: Program | None, max_calls: int) -> Iterator[int]:
        """Yields how many memories each call wrote for. With no program, the view LLM is asked.

        Those that get no usable answer are asked about once more at the end, in halves.
        """
        waiting, fruitless = deque((uuids, True) for uuids in planned), 0
        while waiting and self.calls < max_calls:
            uuids, is_first_try = waiting.popleft()
            outcome = self._ask_program(uuids, program) if program else self._ask_view_llm(uuids)
            self.written += outcome["written"]
            yield outcome["written"]
            if (unanswered := outcome["unanswered"]) and is_first_try:
                waiting.extend((half, False) for half in batches(unanswered, (len(uuids) + 1) // 2))
            fruitless = fruitless + 1 if unanswered and not outcome["written"] else 0
            if fruitless == MAX_FRUITLESS_CALLS:
                raise ConnectionTestFailed(f"{fruitless} answers in a row held no likely prompts. Try another model.")

    def _ask_program(self, uuids: Sequence[str], program: Program) -> dict[str, Any]:
        question = self._post("question", node_uuids=uuids)
        if not question["asked"]:
            return {"written": 0, "unanswered": []}
        self.calls += 1
        answer = program.ask(question["instructions"], question["message"])
        return self._post("answer", run=self.name, asked=question["asked"], answer=answer)

    def _ask_view_llm(self, uuids: Sequence[str]) -> dict[str, Any]:
        self.calls += 1
        return self._post("view-llm", run=self.name, node_uuids=uuids)

    def _post(self, step: str, **fields: object) -> dict[str, Any]:
        body = {"project": self._project.for_server(), "languages": self._languages, **fields}
        return call(self._server, "POST", f"enrich/{step}", body)
