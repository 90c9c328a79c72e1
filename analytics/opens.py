"""What an agent's opening of a memory says about recall: Used, likely used, or a probable miss."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from access.clients import ADMIN, MCP
from analytics.conversations import note_opened
from analytics.log import as_query_id
from analytics.models import Client, LoggedRecall, ProbableMiss, ShownLine
from analytics.settings import STORE_PROMPTS
from credentials.spotting import masked
from memories.history import Author
from memories.models import Node
from memories.uris import Uri
from settings_app.declarations import Values

SOON_AFTER_SHOWN = timedelta(minutes=30)
SOON_AFTER_SEARCH = timedelta(minutes=10)
SAME_OPEN = timedelta(seconds=5)
MAX_SEARCH_CHARS = 500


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


def note_open(node: Node, reader: Author) -> None:
    """Any open, with ids or not."""
    if not node.pk or reader.client_type == ADMIN:
        return
    now = timezone.now()
    lines = ShownLine.objects.filter(_same_client(reader), node_uuid=node.uuid, created_at__gt=now - SOON_AFTER_SHOWN)
    if latest := lines.order_by("-created_at").values_list("pk", flat=True).first():
        ShownLine.objects.filter(pk=latest, opened_at=None).update(opened_at=now)
    elif not node.is_boot:
        _note_if_searched_for(node, reader)


def note_search(reader: Author, text: str, found: Sequence[UUID], settings: Values) -> None:
    if reader.client_type != ADMIN:
        kept = masked(text)[:MAX_SEARCH_CHARS] if settings[STORE_PROMPTS] else ""
        client = Client(
            actor=reader.actor, client_type=reader.client_type, search=kept, found=found, searched_at=timezone.now()
        )
        Client.objects.bulk_create(
            [client],
            update_conflicts=True,
            unique_fields=["actor", "client_type"],
            update_fields=["search", "found", "searched_at"],
        )


def _note_if_searched_for(node: Node, reader: Author) -> None:
    now = timezone.now()
    searched = Client.objects.filter(
        actor=reader.actor, client_type=reader.client_type, searched_at__gt=now - SOON_AFTER_SEARCH
    )
    if client := searched.filter(found__contains=[node.uuid]).first():
        searched.update(found=[uuid for uuid in client.found if uuid != node.uuid])  # once a search
        prompted = Client.objects.filter(_same_client(reader), prompted_at__gt=now - SOON_AFTER_SHOWN).order_by(
            "-prompted_at"
        )
        query_id = prompted.values_list("last_query_id", flat=True).first()
        ProbableMiss.objects.create(
            node_uuid=node.uuid, client_type=reader.client_type, search=client.search, query_id=query_id
        )


def _same_client(reader: Author) -> Q:
    """The same token and runtime. A plain MCP connection does not say which runtime it belongs to."""
    return Q(actor=reader.actor) & (Q() if reader.client_type in ("", MCP) else Q(client_type=reader.client_type))
