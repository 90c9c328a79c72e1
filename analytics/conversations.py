"""What is known of each agent conversation: its project, and the memories that it has already opened."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from analytics.models import Conversation
from common.db.sql import fetch
from memories.models import Node

HOLD_BACK_PROMPTS = 10
STARTUP_SESSION_ID = "boot"
NOT_CONVERSATIONS = ("", STARTUP_SESSION_ID)
LOOK_UP = "select projects, only_projects, prompt_count, opened::text from analytics_conversation where session_id = %s"


@dataclass(frozen=True)
class Context:
    projects: Sequence[str] = ()
    only_projects: bool = False
    opened: Mapping[str, int] = field(default_factory=dict)  # the version that was read, by node UUID


def context_of(session_id: str) -> Context:
    if session_id not in NOT_CONVERSATIONS:
        for projects, only_projects, prompt_count, opened in fetch(LOOK_UP, [session_id]):
            return Context(
                projects,
                only_projects,
                {uuid: version for uuid, (version, _) in _recent(json.loads(opened), prompt_count).items()},
            )
    return Context()


def start_conversation(session_id: str, projects: Sequence[str], only_projects: bool) -> None:
    """Forgets what was opened: a start may follow a compaction, after which the agent no longer has it."""
    if session_id not in NOT_CONVERSATIONS:
        Conversation.objects.bulk_create(
            [Conversation(session_id, projects=list(projects), only_projects=only_projects, started_at=timezone.now())],
            update_conflicts=True,
            unique_fields=["session_id"],
            update_fields=["opened", "started_at", *(["projects", "only_projects"] if projects else [])],
        )


@transaction.atomic
def note_opened(session_id: str, nodes: Iterable[Node]) -> None:
    if session_id not in NOT_CONVERSATIONS:
        conversation, _ = Conversation.objects.select_for_update().get_or_create(pk=session_id)
        now = conversation.prompt_count
        conversation.opened = _recent(conversation.opened, now) | {
            str(node.uuid): [node.version, now] for node in nodes
        }
        conversation.save(update_fields=["opened"])


def _recent(opened: Mapping[str, list[int]], prompt_count: int) -> dict[str, list[int]]:
    return {uuid: entry for uuid, entry in opened.items() if prompt_count - entry[1] < HOLD_BACK_PROMPTS}
