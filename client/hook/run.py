"""`lore hook HOST`. Whatever happens, it ends by its deadline and with status 0: any other may block the prompt."""

from __future__ import annotations

import _thread
import os
import sys

from client.hook.config import server_for
from client.hook.conversation import Conversation, forget_old_conversations, is_paused, pause, resume
from client.hook.dialects import DEFAULT_TIMEOUT_MS, DIALECTS, MID_TURN_TIMEOUT_MS
from client.hook.errors import HookError
from client.hook.events import Event, read_event, request_body
from client.hook.output import host_output, memory_is_off, read_reply
from client.hook.project import OFF, Project, find_project
from common.events import PROMPT_SUBMIT, SESSION_START, TOOL_DONE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class Exchange:
    """All that can stall. It runs in a thread because no timeout or signal interrupts a DNS lookup."""

    def __init__(self, host: str) -> None:
        self.host = host
        self.event: Event | None = None
        self.outcome: str | HookError | None = None
        self._running = _thread.allocate_lock()

    def output_within(self, timeout_ms: int) -> str:
        self._running.acquire()
        _thread.start_new_thread(self._run, ())
        short_ms = min(timeout_ms, MID_TURN_TIMEOUT_MS)
        if not self._running.acquire(timeout=short_ms / 1000):
            if self.event and self.event.is_mid_turn:
                timeout_ms = short_ms
            self._running.acquire(timeout=min((timeout_ms - short_ms) / 1000, _thread.TIMEOUT_MAX))
        match self.outcome:
            case str(output):
                return output
            case HookError() as error:
                raise error
        if self.event:
            pause(self.host)
            raise HookError(f"The server gave no answer in {timeout_ms} ms. Run `lore doctor` on the server.")
        raise HookError(f"The host did not finish its input in {timeout_ms} ms.")

    def _run(self) -> None:
        try:
            self.outcome = self._ask_server()
        except HookError as error:
            self.outcome = error
        except OSError as error:
            self.outcome = HookError(f"Cannot read {error.filename or 'the input'}: {error.strerror}.")
        except Exception as error:  # its text may quote the prompt
            self.outcome = HookError(f"The hook met an unexpected {type(error).__name__}.")
        finally:
            self._running.release()

    def _ask_server(self) -> str:
        self.event = event = read_event(self.host, sys.stdin.buffer.read())
        if not event or (event.is_mid_turn and is_paused(self.host)):
            return ""
        project = find_project(event.folder) if event.folder else Project()
        if project.mode == OFF:
            return ""
        ids = event.normalized["session_id"], event.normalized.get("agent_id", "")
        conversation = Conversation(self.host, *ids, project.root)
        if event.name == TOOL_DONE:
            from client.hook.calls import call_to_send

            kind = event.dialect.tools.get(event.payload.get("tool_name", ""))
            if not (call := kind and event.folder and call_to_send(kind, event.payload, event.folder, conversation)):
                return ""
            event.normalized["tool"] = call._asdict()
        elif not event.is_mid_turn:
            conversation.begin_turn()
        return self._send(event, project, conversation)

    def _send(self, event: Event, project: Project, conversation: Conversation) -> str:
        from client.hook.transport import post_event

        server = server_for(self.host)
        # Each prompt renews it, since the agent may have written a memory in the last turn.
        wants_watch = event.name == PROMPT_SUBMIT or (event.name == TOOL_DONE and conversation.watch is None)
        reply = read_reply(post_event(server, request_body(event, project, wants_watch)))
        output = host_output(reply)
        resume(self.host)
        if watch := reply.get("tool_watch"):
            conversation.keep_watch(watch)
        if event.name == SESSION_START and event.folder:
            from client.hook.refresh import refresh_in_background

            forget_old_conversations()
            try:
                refresh_in_background(self.host, server, event.folder)
            except OSError:  # the session gets its memory all the same
                pass
        return output


def run_hook(arguments: list[str]) -> NoReturn:
    try:
        if arguments[-1:] in (["--help"], ["-h"]):
            output = f"Usage: lore hook {{{'|'.join(DIALECTS)}}} < EVENT.json\n`lore connect` sets this up.\n"
        else:
            output = _output(arguments[0] if arguments else "")
        sys.stdout.buffer.write(output.encode(errors="replace"))
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # an ordinary exit aborts if the thread is still reading stdin


def _output(host: str) -> str:
    exchange = Exchange(host)
    try:
        return exchange.output_within(_timeout_ms())
    except HookError as error:
        from client.hook.trace import record_failure

        event, reason = exchange.event, " ".join(str(error).split())
        try:
            record_failure(host if host in DIALECTS else "unknown", event.name if event else "", reason)
        except (OSError, HookError):  # a home that is read-only or unknown must not cost the user the notice
            pass
        return memory_is_off(event.dialect, reason) if event and event.name == SESSION_START else ""


def _timeout_ms() -> int:
    value = os.environ.get("LORE_PROMPT_TIMEOUT_MS", "").strip()
    return int(value) if value.isdecimal() and int(value) else DEFAULT_TIMEOUT_MS
