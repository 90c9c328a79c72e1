"""`lore hook HOST`. Whatever happens, it ends by its deadline and with status 0: any other may block the prompt."""

import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from client.hook.config import server_for
from client.hook.conversation import Conversation, forget_old_conversations, is_paused, pause, resume
from client.hook.errors import HookError
from client.hook.events import Event, read_event, request_body
from client.hook.output import host_output, memory_is_off, read_reply
from client.hook.project import OFF, Project, find_project
from client.hook.trace import record_failure
from client.hosts import DEFAULT_TIMEOUT_MS, HOSTS, MID_TURN_TIMEOUT_MS, hooked_hosts
from common.events import PROMPT_SUBMIT, SESSION_START, TOOL_DONE


class Exchange(threading.Thread):
    """All that can stall. It is a thread because no timeout or signal interrupts a DNS lookup."""

    def __init__(self, host: str) -> None:
        super().__init__(daemon=True)
        self.host = host
        self.event: Event | None = None
        self.outcome: str | HookError | None = None

    def output_within(self, timeout_ms: int) -> str:
        self.start()
        short_ms = min(timeout_ms, MID_TURN_TIMEOUT_MS)
        self.join(short_ms / 1000)
        if self.event and self.event.is_mid_turn:
            timeout_ms = short_ms
        self.join(min((timeout_ms - short_ms) / 1000, threading.TIMEOUT_MAX))
        match self.outcome:
            case str(output):
                return output
            case HookError() as error:
                raise error
        if self.event:
            pause(self.host)
            raise HookError(f"The server gave no answer in {timeout_ms} ms. Run `lore doctor` on the server.")
        raise HookError(f"The host did not finish its input in {timeout_ms} ms.")

    def run(self) -> None:
        try:
            self.outcome = self._ask_server()
        except HookError as error:
            self.outcome = error
        except OSError as error:
            self.outcome = HookError(f"Cannot read {error.filename or 'the input'}: {error.strerror}.")
        except Exception as error:  # its text may quote the prompt
            self.outcome = HookError(f"The hook met an unexpected {type(error).__name__}.")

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

            kind = event.hooks.tools.get(event.payload.get("tool_name", ""))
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
            with suppress(OSError):  # the session gets its memory all the same
                refresh_in_background(self.host, server, event.folder)
        return output


def run_hook(arguments: list[str]) -> NoReturn:
    try:
        if arguments[-1:] in (["--help"], ["-h"]):
            output = (
                f"Usage: lore hook {{{'|'.join(hooked_hosts())}}} < EVENT.json\n`lore connect` has a host run it.\n"
            )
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
        event, reason = exchange.event, " ".join(str(error).split())
        with suppress(OSError, RuntimeError):  # a home that is read-only or unknown must not cost the user the notice
            record_failure(host if host in HOSTS else "unknown", event.name if event else "", reason)
        return memory_is_off(event.hooks, reason) if event and event.name == SESSION_START else ""


def _timeout_ms() -> int:
    value = os.environ.get("LORE_PROMPT_TIMEOUT_MS", "").strip()
    return int(value) if value.isdecimal() and int(value) else DEFAULT_TIMEOUT_MS
