"""The routes that `lore enrich` calls. Each takes the caller's project, as a lifecycle event does."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.clients import MAX_SESSION_ID_CHARS, client_type_of
from agents.projects import CallersProject, visibility_of
from memories import enriching
from memories.enriching import PROGRAM_ROOM, RUN_PREFIX, VIEW_LLM_ROOM, Asked
from memories.history import Author
from memories.index.llm.prompt import MAX_LANGUAGES
from memories.index.llm.writer import llm_offer
from web.shapes import Shape, Text

MAX_ANSWER_CHARS = 200_000
ONE_LANGUAGE = "Name one language in each, such as `English`."


def _uuids(limit: int | None = None) -> serializers.ListField:
    return serializers.ListField(child=serializers.UUIDField(), max_length=limit)


class InProject(Shape):
    project = CallersProject(required=False)


class InRun(InProject):
    run = serializers.RegexField(rf"\A{RUN_PREFIX}[\w-]+\Z", max_length=MAX_SESSION_ID_CHARS, help_text="Its name.")


class InLanguages(InProject):
    languages = serializers.ListField(
        child=serializers.RegexField(r"\A[\w ()-]{1,40}\Z", error_messages={"invalid": ONE_LANGUAGE}),
        default=list,
        max_length=MAX_LANGUAGES,
        help_text="Left out: each memory's own.",
    )


class EnrichScope(InLanguages):
    everywhere = serializers.BooleanField(default=False, help_text="Other projects too, unless the mode is `only`.")
    view_llm = serializers.BooleanField(default=False)


class EnrichBatch(Shape):
    node_uuids = _uuids()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class EnrichOffer(Shape):
    model = Text()
    calls_left = serializers.IntegerField()


class EnrichWork(Shape):
    batches = EnrichBatch(many=True)
    places = serializers.DictField(child=serializers.IntegerField())
    elsewhere = serializers.IntegerField()
    view_llm = EnrichOffer(allow_null=True)


class EnrichSubjects(InLanguages):
    node_uuids = _uuids(PROGRAM_ROOM.notes)


class EnrichAsked(Shape):
    node_uuid = serializers.UUIDField()
    digest = Text(help_text="Of the text that the model read.")


class EnrichQuestion(Shape):
    instructions = Text()
    message = Text()
    asked = EnrichAsked(many=True)


class EnrichAnswer(InRun):
    asked = serializers.ListField(child=EnrichAsked(), max_length=PROGRAM_ROOM.notes, help_text="From the question.")
    answer = Text(help_text=f"As the model gave it. Its last {MAX_ANSWER_CHARS:,} characters are read.")


class EnrichByViewLlm(InRun, InLanguages):
    node_uuids = _uuids(VIEW_LLM_ROOM.notes)


class EnrichOutcome(Shape):
    written = serializers.IntegerField()
    unanswered = _uuids()


class EnrichUndo(InProject):
    run = Text(default="", help_text="Left out: this token's latest.")


class EnrichUndone(Shape):
    run = Text()
    undone = serializers.IntegerField()
    left = serializers.DictField(child=Text(), help_text="Reasons by URI.")


def _author(request: Request, fields: dict[str, Any], run: str = "") -> Author:
    return Author(grant_of(request).name, client_type_of(request), run, visibility_of(fields.get("project", {})))


class PlanApi(APIView):
    @extend_schema(request=EnrichScope, responses=EnrichWork)
    def post(self, request: Request) -> Response:
        """List the memories that lack likely prompts, in batches of one call each."""
        fields = EnrichScope.read(request.data)
        room, offer = (VIEW_LLM_ROOM, llm_offer()) if fields["view_llm"] else (PROGRAM_ROOM, None)
        work = enriching.plan_work(_author(request, fields).visibility, fields["everywhere"], room, fields["languages"])
        return Response(EnrichWork.show(vars(work) | {"view_llm": offer}))


class QuestionApi(APIView):
    @extend_schema(request=EnrichSubjects, responses=EnrichQuestion)
    def post(self, request: Request) -> Response:
        """Read what to ask a model about a batch."""
        fields = EnrichSubjects.read(request.data)
        visibility = _author(request, fields).visibility
        question = enriching.question_about(fields["node_uuids"], visibility, PROGRAM_ROOM, fields["languages"])
        return Response(EnrichQuestion.show(question))


class AnswerApi(APIView):
    @extend_schema(request=EnrichAnswer, responses=EnrichOutcome)
    def post(self, request: Request) -> Response:
        """Save the likely prompts in a model's answer."""
        fields = EnrichAnswer.read(request.data)
        asked, answer = [Asked(**each) for each in fields["asked"]], fields["answer"][-MAX_ANSWER_CHARS:]
        outcome = enriching.save_answer(asked, answer, _author(request, fields, fields["run"]))
        return Response(EnrichOutcome.show(outcome))


class ViewLlmApi(APIView):
    @extend_schema(request=EnrichByViewLlm, responses=EnrichOutcome)
    def post(self, request: Request) -> Response:
        """Ask the view LLM about a batch, and save its answer."""
        fields = EnrichByViewLlm.read(request.data)
        author = _author(request, fields, fields["run"])
        outcome = enriching.enrich_by_view_llm(fields["node_uuids"], fields["languages"], author)
        return Response(EnrichOutcome.show(outcome))


class UndoApi(APIView):
    @extend_schema(request=EnrichUndo, responses=EnrichUndone)
    def post(self, request: Request) -> Response:
        """Take back the likely prompts of one run."""
        fields = EnrichUndo.read(request.data)
        run, plan = enriching.undo_run(fields["run"].strip(), _author(request, fields))
        left = {str(each.uri): each.reason for each in plan.left}
        return Response(EnrichUndone.show({"run": run, "undone": len(plan.steps), "left": left}))


urlpatterns = [
    path("enrich/plan", PlanApi.as_view()),
    path("enrich/question", QuestionApi.as_view()),
    path("enrich/answer", AnswerApi.as_view()),
    path("enrich/view-llm", ViewLlmApi.as_view()),
    path("enrich/undo", UndoApi.as_view()),
]
