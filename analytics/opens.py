"""What an agent's opening of a memory says about recall: Used, likely used, from the map, or a probable miss."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from access.acting import acting_person
from access.clients import ADMIN, MCP
from analytics.conversations import NOT_CONVERSATIONS, context_of, note_opened
from analytics.log import as_query_id
from analytics.models import Client, LoggedRecall, Opening, Outcome, Phase, ProbableMiss, SentMap, ShownLine
from analytics.settings import STORE_PROMPTS
from analytics.sums import LATEST_OPENS
from common.db.disk import bookkeeping
from common.db.sql import fetch
from credentials.spotting import masked
from memories.history import Author
from memories.models import Node
from memories.uris import Uri
from settings_app.declarations import Values

SOON_AFTER_SHOWN = timedelta(minutes=30)
SOON_AFTER_SEARCH = timedelta(minutes=10)
SOON_AFTER_MAP = timedelta(days=1)  # for an open that does not name its conversation
SAME_OPEN = timedelta(seconds=5)
MAX_SEARCH_CHARS = 500
MOST_OPENED = 200
OPENED_LATELY = f"""
select node.id from (select node_uuid from analytics_opening order by created_at desc limit {LATEST_OPENS}) latest
join memories_node node on node.uuid = latest.node_uuid where node.person_id is null or node.person_id = %s
"""


@bookkeeping
def report_opened(uris: Sequence[Uri], query_id: str, session_id: str = "") -> int:
    """Note that an agent opened these memories, or all that the recall showed if none is named.

    Returns how many lines this turned from Shown to Used.
    """
    recall = LoggedRecall.objects.only("session_id", "client_type").filter(pk=as_query_id(query_id)).first()
    lines = ShownLine.objects.filter(recall=recall)
    nodes = Node.objects.at(uris) if uris else Node.objects.filter(uuid__in=lines.values("node_uuid"))
    opened = list(nodes.only("uuid", "version"))
    note_opened(recall.session_id if recall else session_id, opened)
    if recall is None:
        return 0
    uuids, now = [node.uuid for node in opened], timezone.now()
    # The open itself came first and without the ids, and may have been put down to a later recall.
    guessed = ShownLine.objects.filter(
        node_uuid__any=uuids, client_type=recall.client_type, opened_at__gt=now - SAME_OPEN
    )
    guessed.update(opened_at=None)
    if uris:  # by UUID too, since the memory may have moved
        lines = lines.filter(Q(uri__any=map(str, uris)) | Q(node_uuid__any=uuids))
    return lines.filter(used_at=None).update(used_at=now)


@bookkeeping
def note_open(node: Node, reader: Author) -> None:
    """Any open, with ids or not."""
    if not node.pk or reader.client_type == ADMIN:
        return
    now = timezone.now()
    lines = ShownLine.objects.filter(_same_client(reader), node_uuid=node.uuid, created_at__gt=now - SOON_AFTER_SHOWN)
    from_map = False
    if latest := lines.order_by("-created_at").values_list("pk", flat=True).first():
        ShownLine.objects.filter(pk=latest, opened_at=None).update(opened_at=now)
    elif not node.is_boot and not _note_if_searched_for(node, reader):
        from_map = _note_if_mapped(node, reader)
    Opening.objects.create(
        node_uuid=node.uuid, client_type=reader.client_type, session_id=reader.session_id, from_map=from_map
    )


def times_opened() -> dict[int, int]:
    """By node id, among everyone's latest opens, so that a newcomer's map has what the team reads."""
    return dict(Counter(node_id for (node_id,) in fetch(OPENED_LATELY, [acting_person()])).most_common(MOST_OPENED))


@bookkeeping
def note_map_sent(reader: Author, node_ids: Sequence[int]) -> None:
    if node_ids:
        SentMap.objects.bulk_create(
            [SentMap(actor=reader.actor, client_type=reader.client_type, session_id=reader.session_id, named=node_ids)],
            update_conflicts=True,
            unique_fields=["person", "actor", "client_type", "session_id"],
            update_fields=["named", "sent_at"],
        )


@bookkeeping
def note_search(reader: Author, text: str, found: Sequence[UUID], settings: Values) -> None:
    if reader.client_type != ADMIN:
        kept = masked(text)[:MAX_SEARCH_CHARS] if settings[STORE_PROMPTS] else ""
        client = Client(
            actor=reader.actor, client_type=reader.client_type, search=kept, found=found, searched_at=timezone.now()
        )
        Client.objects.bulk_create(
            [client],
            update_conflicts=True,
            unique_fields=["person", "actor", "client_type"],
            update_fields=["search", "found", "searched_at"],
        )


def _note_if_searched_for(node: Node, reader: Author) -> bool:
    now = timezone.now()
    searched = Client.objects.filter(
        actor=reader.actor, client_type=reader.client_type, searched_at__gt=now - SOON_AFTER_SEARCH
    )
    if client := searched.filter(found__contains=[node.uuid]).first():
        searched.update(found=[uuid for uuid in client.found if uuid != node.uuid])  # once a search
        ProbableMiss.objects.create(
            node_uuid=node.uuid, client_type=reader.client_type, search=client.search, query_id=_last_prompt(reader)
        )
    return client is not None


def _note_if_mapped(node: Node, reader: Author) -> bool:
    """Whether a map named it. If so, and recall had nothing to say to the prompt before, recall probably missed it."""
    recent = Q(sent_at__gt=timezone.now() - SOON_AFTER_MAP)
    maps = SentMap.objects.filter(_same_client(reader), recent | Q(session_id=reader.session_id))
    if not maps.filter(named__contains=[node.pk]).exists():
        return False
    silent = LoggedRecall.objects.filter(Q(pk=_last_prompt(reader)), outcome=Outcome.SILENT)
    for query_id, session_id in silent.values_list("pk", "session_id"):
        held_back = str(node.uuid) in context_of(session_id).opened
        if not held_back and not ProbableMiss.objects.filter(query_id=query_id, node_uuid=node.uuid).exists():
            ProbableMiss.objects.create(
                node_uuid=node.uuid, client_type=reader.client_type, query_id=query_id, from_map=True
            )
    return True


def _last_prompt(reader: Author) -> UUID | None:
    """Its query id, if it was recent. It is the client's last where the conversation is not known."""
    since = timezone.now() - SOON_AFTER_SHOWN
    if reader.session_id not in NOT_CONVERSATIONS:
        recalls = LoggedRecall.objects.filter(session_id=reader.session_id, phase=Phase.PROMPT, created_at__gt=since)
        return recalls.order_by("-created_at").values_list("pk", flat=True).first()
    prompted = Client.objects.filter(_same_client(reader), prompted_at__gt=since).order_by("-prompted_at")
    return prompted.values_list("last_query_id", flat=True).first()


def _same_client(reader: Author) -> Q:
    """The same token and runtime. A plain MCP connection does not say which runtime it belongs to."""
    return Q(actor=reader.actor) & (Q() if reader.client_type in ("", MCP) else Q(client_type=reader.client_type))
