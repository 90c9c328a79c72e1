from collections import Counter
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.clients import SessionId, client_type_of
from access.models import Scope
from memories.api import author_of
from memories.index.retrieval import CANDIDATES
from memories.shapes import InConversation, OptionalText, Source, Terms
from memories.visibility import Visibility
from recall import search
from recall.block import Line
from recall.pipeline.query import Query
from recall.pipeline.selection import Verdict
from recall.services import Caller, ready_to_recall, recall
from recall.settings import MAX_DISPLAY_ITEMS
from web.shapes import Clamped, Fraction, Shape, Text


class RecallRequest(Shape):
    query = Text(default="", help_text="The prompt.")
    session_id = SessionId()
    domain = Text(default="")
    project = Text(default="", max_length=1000, help_text="Such as `shop`. By default, that of the session.")
    limit = Clamped(1, search.MAX_RESULTS, default=12)
    max_display_items = Clamped(1, 20, required=False)
    min_display_score = Fraction(required=False)
    min_score = Fraction(default=0)
    score_precision = Clamped(0, 6, default=2)
    exclude_boot_from_results = serializers.BooleanField(default=True)


class RecallItem(Shape):
    uri = Text()
    score = serializers.FloatField(allow_null=True)
    score_display = serializers.FloatField(allow_null=True)
    cues = Terms()
    matched_on = Terms()
    source = Source()  # type: ignore[assignment]


class RecallCandidate(Shape):
    uri = Text()
    score = serializers.FloatField()
    boot = serializers.BooleanField(source="is_boot")
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    parts = serializers.DictField(help_text="The score's parts, which add up to its log-odds.")


class EventLog(Shape):
    query_id = serializers.UUIDField()


class Suppressed(Shape):
    boot = serializers.IntegerField()
    score = serializers.IntegerField()


class RecallReply(Shape):
    query = Text()
    items = RecallItem(many=True)
    candidates = RecallCandidate(many=True)
    suppressed = Suppressed()
    degraded = OptionalText(help_text="Why only keywords were used.")
    event_log = EventLog(required=False)


class SearchRequest(InConversation):
    query = Text(default="")
    q = Text(default="", help_text="Another name for `query`.")
    domain = Text(default="")
    limit = Clamped(1, search.MAX_RESULTS, default=search.RESULTS)
    content_limit = Clamped(0, search.MAX_CONTENT_LIMIT, default=search.CONTENT_LIMIT)


class SearchResult(Shape):
    uri = Text()
    domain = Text()
    path = Text()
    priority = serializers.IntegerField()
    disclosure = OptionalText()
    score = serializers.FloatField()
    score_display = serializers.SerializerMethodField()
    cues = Terms()
    matched_on = Terms()
    snippet = Text()
    content = Text(allow_null=True)
    source = Source()  # type: ignore[assignment]

    def get_score_display(self, result: search.Result) -> float:
        return round(result.score, 2)


class SearchMeta(Shape):
    semantic_error = OptionalText(source="degraded", help_text="Why only keywords were used.")


class SearchReply(Shape):
    results = SearchResult(many=True)
    meta = SearchMeta(source="*")


class RecallApi(APIView):
    scope = Scope.READ

    @extend_schema(request=RecallRequest, responses=RecallReply)
    def post(self, request: Request) -> Response:
        """Recall for one prompt: what an agent is shown, and the ranking behind it."""
        asked = RecallRequest.read(request.data)
        caller = Caller(grant_of(request).name, client_type_of(request), asked["session_id"])
        with ready_to_recall(caller.session_id) as (settings, deadline):
            max_items = asked.get("max_display_items", settings[MAX_DISPLAY_ITEMS])
            limit = max(asked["limit"], max_items)
            query = Query(
                asked["query"],
                asked["domain"].strip(),
                visibility=Visibility.in_project(asked["project"]),
                threshold=asked.get("min_display_score"),
                max_items=max_items,
                candidates=max(limit, CANDIDATES),
                show_boot=not asked["exclude_boot_from_results"],
            )
            answer = recall(query, caller, settings, deadline)

        trace = answer.trace
        ranking = trace.candidates if trace else []
        listed = [
            candidate
            for rank, candidate in enumerate(ranking)
            if candidate.verdict == Verdict.SHOWN or (rank < limit and candidate.score >= asked["min_score"])
        ]
        verdicts = Counter(candidate.verdict for candidate in listed)
        signals = {candidate.uri: candidate.matched_on for candidate in listed}
        reply = {
            "query": trace.prompt if trace else "",
            "items": [
                _item(line, signals.get(line.uri, ["notice"]), asked["score_precision"]) for line in answer.lines
            ],
            "candidates": listed,
            "suppressed": {"boot": verdicts[Verdict.BOOT], "score": verdicts[Verdict.BELOW_THRESHOLD]},
            "degraded": trace.degraded if trace else "",
        }
        return Response(RecallReply.show(reply | {"event_log": answer} if trace else reply))


def _item(line: Line, matched_on: list[str], precision: int) -> dict[str, Any]:
    return vars(line) | {"score_display": line.score and round(line.score, precision), "matched_on": matched_on}


class SearchApi(APIView):
    scope = Scope.READ

    @extend_schema(parameters=[SearchRequest], responses=SearchReply)
    def get(self, request: Request) -> Response:
        """Search all of every memory, with no threshold."""
        return self._search(request, request.query_params)

    @extend_schema(request=SearchRequest, responses=SearchReply)
    def post(self, request: Request) -> Response:
        """The same as GET."""
        return self._search(request, request.data)

    def _search(self, request: Request, data: object) -> Response:
        asked = SearchRequest.read(data)
        found = search.search(
            asked["query"] or asked["q"],
            asked["domain"],
            asked["limit"],
            asked["content_limit"],
            author_of(request, asked),
        )
        return Response(SearchReply.show(found))


urlpatterns = [path("browse/recall", RecallApi.as_view()), path("browse/search", SearchApi.as_view())]
