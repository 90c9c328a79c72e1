"""What is known of each agent conversation: its project, and the memories that it has already opened."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from django.db import transaction

from access.acting import acting_person
from analytics.models import Conversation
from common.db.disk import bookkeeping
from common.db.sql import Read
from memories.models import Node
from memories.visibility import EVERYTHING, Visibility

HOLD_BACK_PROMPTS = 10
STARTUP_SESSION_ID = "boot"
NOT_CONVERSATIONS = ("", STARTUP_SESSION_ID)
LOOK_UP = """
select projects, only_projects, prompt_count, opened::text from analytics_conversation
where person_id = %s and session_id = %s
"""


@dataclass(frozen=True)
class Context:
    visibility: Visibility = EVERYTHING
    opened: Mapping[str, int] = field(default_factory=dict)  # the version that was read, by node UUID

    def applied_to(self, asked: Visibility) -> Visibility:
        """A request may name another project to prefer, but cannot see more than its conversation does."""
        return asked if asked.only_own or (asked.project_names and not self.visibility.only_own) else self.visibility


def conversation_row(session_id: str) -> Read:
    return Read(LOOK_UP, (acting_person(), session_id))


def context_of(session_id: str) -> Context:
    if session_id not in NOT_CONVERSATIONS:
        for projects, only_projects, prompt_count, opened in conversation_row(session_id).rows():
            return Context(
                Visibility(tuple(projects), only_projects),
                {uuid: version for uuid, (version, _) in _recent(json.loads(opened), prompt_count).items()},
            )
    return Context()


def start_conversation(session_id: str, visibility: Visibility) -> None:
    """Forgets what was opened: a start may follow a compaction, after which the agent no longer has it."""
    _save(session_id, visibility, ["opened", "started_at"])


def follow_project(session_id: str, context: Context, visibility: Visibility) -> Context:
    """The host may have changed folders, or started while the server was down. Its agent's tool calls say neither."""
    if visibility in (EVERYTHING, context.visibility):
        return context
    _save(session_id, visibility, [])
    return replace(context, visibility=visibility)


def inherited(parent_session_id: str, own: Visibility) -> Visibility:
    """A subagent works on its parent's project, in whatever folder it runs, and sees no more than either allows."""
    parent = context_of(parent_session_id).visibility
    return own if parent == EVERYTHING or (own.only_own and not parent.only_own) else parent


@bookkeeping
def note_context_mark(session_id: str, mark: str) -> None:
    Conversation.objects.filter(session_id=session_id).update(context_mark=mark)


def has_lost_its_start(session_id: str, mark: str) -> bool:
    return Conversation.objects.filter(session_id=session_id).exclude(context_mark=mark).exists()


@bookkeeping
def _save(session_id: str, visibility: Visibility, renewed: list[str]) -> None:
    if session_id not in NOT_CONVERSATIONS:
        projects = list(visibility.project_names)
        Conversation.objects.bulk_create(
            [Conversation(session_id=session_id, projects=projects, only_projects=visibility.only_own)],
            update_conflicts=True,
            unique_fields=["person", "session_id"],
            update_fields=[*renewed, *(["projects", "only_projects"] if visibility != EVERYTHING else [])],
        )
        conversation_row(session_id).outdate()


@transaction.atomic
def note_opened(session_id: str, nodes: Iterable[Node]) -> None:
    if session_id not in NOT_CONVERSATIONS:
        conversation, _ = Conversation.objects.select_for_update().get_or_create(session_id=session_id)
        now = conversation.prompt_count
        conversation.opened = _recent(conversation.opened, now) | {
            str(node.uuid): [node.version, now] for node in nodes
        }
        conversation.save(update_fields=["opened"])
        conversation_row(session_id).outdate()


def _recent(opened: Mapping[str, list[int]], prompt_count: int) -> dict[str, list[int]]:
    return {uuid: entry for uuid, entry in opened.items() if prompt_count - entry[1] < HOLD_BACK_PROMPTS}
