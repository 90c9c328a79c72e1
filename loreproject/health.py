from dataclasses import dataclass

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from backups.api import BackupState
from backups.services import backup_failure, backup_status
from common.db.disk import disk_is_full
from common.version import VERSION
from loreproject.stack.model_copies import lacks_model
from loreproject.stack.presence import worker_is_present
from memories.index.llm.writer import llm_status
from memories.index.spaces import live_spaces
from memories.index.status import embedder_trouble, index_status
from settings_app.services import current_settings
from web.replies import DATABASE_ERRORS
from web.shapes import Shape, Text


@dataclass(frozen=True)
class Health:
    """What anyone may know, without a token."""

    status: str
    database: str
    recall: str
    disk: str
    version: str = VERSION

    @property
    def is_down(self) -> bool:
        return self.database == "disconnected"


def check_health() -> Health:
    disk = "full" if disk_is_full() else "ok"
    try:
        serving, _ = live_spaces()
    except DATABASE_ERRORS:
        return Health("degraded", "disconnected", "unavailable", disk)
    if embedder_trouble(serving) or (serving and lacks_model(serving)):
        return Health("degraded", "connected", "keywords_only", disk)
    return Health("degraded" if disk == "full" or backup_failure() else "ok", "connected", "full", disk)


class FailedMemory(Shape):
    uri = Text()
    error = Text()


class Refill(Shape):
    model = Text()
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    seconds_left = serializers.IntegerField(allow_null=True)
    error = Text(allow_null=True)


class Index(Shape):
    memories = serializers.IntegerField()
    pending = serializers.IntegerField(help_text="Memories whose latest state is not yet searchable by meaning.")
    provider = Text(allow_null=True)
    model = Text(allow_null=True)
    dimension = serializers.IntegerField(allow_null=True)
    error = Text(allow_null=True, help_text="Why recall has only keywords.")
    failed = serializers.IntegerField(help_text="Pending memories that the embedder refuses.")
    failures = FailedMemory(many=True)
    refill = Refill(allow_null=True, help_text="A model change or rebuild that is under way.")


class ViewLlm(Shape):
    waiting = serializers.IntegerField()
    failed = serializers.IntegerField()
    calls_today = serializers.IntegerField()
    calls_allowed = serializers.IntegerField()
    error = Text(allow_null=True)


class HealthReply(Shape):
    status = Text(help_text="`ok` or `degraded`.")
    database = Text(help_text="`connected` or `disconnected`.")
    recall = Text(help_text="`full`, `keywords_only` or `unavailable`.")
    disk = Text(help_text="`ok`, or `full`: recall is not logged, and writes are refused.")
    version = Text()
    worker = Text(required=False, help_text="`running` or `stopped`. Only with a valid token.")
    index = Index(required=False, help_text="Only with a valid token.")
    view_llm = ViewLlm(required=False, help_text="Only with a valid token, and if one is set.")
    backup = BackupState(required=False, help_text="Only with a valid token.")


class HealthApi(APIView):
    permission_classes = ()

    def perform_authentication(self, request: Request) -> None:
        """Put off until the database is known to answer."""

    @extend_schema(responses={200: HealthReply, 503: HealthReply})
    def get(self, request: Request) -> Response:
        """503 only if the database is down: plugins take any other status for a server that is gone."""
        health = check_health()
        if health.is_down:
            return Response(HealthReply.show(health), 503)
        private: dict[str, object] = {}
        if request.auth:
            private = {"index": index_status(), "view_llm": llm_status(current_settings()), "backup": backup_status()}
            private["worker"] = "running" if worker_is_present() else "stopped"
        return Response(HealthReply.show(vars(health) | {name: part for name, part in private.items() if part}))
