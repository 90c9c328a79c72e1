from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.clients import SessionId, client_type, client_type_of, session_id
from access.models import Scope
from agents.events import Event, host_output
from agents.lifecycle import handle_event
from agents.mcp.transport import McpApi
from agents.projects import MAX_NAME_CHARS, CallersProject, visibility_of
from agents.settings import guidance
from common.tool_calls import KINDS, OTHER, ToolCall
from settings_app.services import current_settings
from web.shapes import Shape, Text

PROTOCOL_VERSION = "lore.lifecycle.v1"


class EventRuntime(Shape):
    runtime_id = Text(default="")
    runtime_family = Text(default="", help_text="Picks the output format.")
    client_type = Text(default="")


class EventName(Shape):
    name = Text(default="", help_text="`session.start`, `subagent.start`, `prompt.submit`, `tool.done` or `turn.end`.")
    native_name = Text(default="")


class EventTool(Shape):
    kind = serializers.ChoiceField(KINDS, default=OTHER)
    command = Text(default="")
    paths = serializers.ListField(child=Text(), default=list, help_text="From the root of the repository.")
    failed = serializers.BooleanField(default=False)
    lines = serializers.ListField(child=Text(), default=list, help_text="The telling lines of a failure.")
    after_failures = serializers.IntegerField(
        default=0, min_value=0, help_text="How often this command had failed before it passed now."
    )


class EventInput(Shape):
    session_id = SessionId()
    agent_id = Text(default="", help_text="Of a subagent, whose conversation is then `AGENT_ID@SESSION_ID`.")
    context_mark = Text(
        required=False,
        help_text="Changes when the host drops earlier text. The next prompt then brings the session-start text too.",
    )
    prompt = Text(default="")
    tool = EventTool(required=False)
    answer = Text(default="", help_text="The last answer of a turn.")


class LifecycleEvent(Shape):
    runtime = EventRuntime(required=False)
    event = EventName(required=False)
    normalized = EventInput(required=False)
    project = CallersProject(required=False)
    max_bytes = serializers.IntegerField(required=False, min_value=1000, help_text="What the host passes on of a text.")
    wants_tool_watch = serializers.BooleanField(default=False, help_text="A session start brings it in any case.")


class HostOutput(Shape):
    mode = serializers.ChoiceField(["none", "stdout_text", "stdout_json", "return_value"])
    value = serializers.JSONField(allow_null=True)


class ToolWatch(Shape):
    """What a tool call must touch to be worth sending, unless it failed."""

    on = serializers.BooleanField()
    globs = serializers.ListField(child=Text())
    names = serializers.ListField(child=Text(), help_text="Of files and folders, in lower case.")
    commands = serializers.ListField(child=Text())


class LifecycleReply(Shape):
    ok = serializers.BooleanField(default=True)
    protocol_version = Text(default=PROTOCOL_VERSION)
    event_name = Text()
    has_output = serializers.BooleanField()
    host_output = HostOutput()
    query_id = serializers.UUIDField(allow_null=True)
    node_uris = serializers.ListField(child=Text())
    tool_watch = ToolWatch(required=False)


class GuidanceReply(Shape):
    guidance = Text()


def read_event(request: Request) -> Event:
    groups = LifecycleEvent.read(request.data)
    fields: dict[str, Any] = {key: groups.pop(key, None) for key in ("max_bytes", "wants_tool_watch")}
    for group in groups.values():
        fields |= group

    def name(key: str) -> str:
        return str(fields.get(key, "")).strip()[:MAX_NAME_CHARS]

    session, agent = fields.get("session_id", ""), name("agent_id")
    return Event(
        name=name("name"),
        runtime=client_type(name("runtime_family") or name("client_type") or client_type_of(request)),
        runtime_id=name("runtime_id"),
        native_name=name("native_name"),
        session_id=session_id(f"{agent}@{session}") if agent else session,
        parent_session_id=session if agent else "",
        context_mark=name("context_mark") if "context_mark" in fields else None,
        prompt=fields.get("prompt", ""),
        tool=ToolCall(**fields.get("tool", {})),
        answer=fields.get("answer", ""),
        branch=name("branch"),
        wants_tool_watch=fields["wants_tool_watch"],
        visibility=visibility_of(fields),
        max_bytes=fields["max_bytes"],
        actor=grant_of(request).name,
        may_write=grant_of(request).allows(Scope.WRITE),
    )


class EventApi(APIView):
    scope = Scope.READ

    @extend_schema(request=LifecycleEvent, responses=LifecycleReply)
    def post(self, request: Request) -> Response:
        """Answer a prompt, a tool call, or a session's start, with what the agent's host should inject."""
        event = read_event(request)
        injection = handle_event(event)
        mode, value = host_output(event, injection.text)
        # Not through `LifecycleReply`, which would copy each of the thousands of names in a watch.
        reply = {
            "ok": True,
            "protocol_version": PROTOCOL_VERSION,
            "event_name": event.name,
            "has_output": bool(injection.text),
            "host_output": {"mode": mode, "value": value},
            "query_id": injection.query_id and str(injection.query_id),
            "node_uris": injection.uris,
        }
        return Response(reply | {"tool_watch": injection.tool_watch} if injection.tool_watch else reply)


class GuidanceApi(APIView):
    @extend_schema(responses=GuidanceReply)
    def get(self, request: Request) -> Response:
        """Read the guidance for agents. It is empty if turned off."""
        return Response({"guidance": guidance(current_settings())})


urlpatterns = [
    path("lifecycle/event", EventApi.as_view()),
    path("lifecycle/guidance", GuidanceApi.as_view()),
    path("mcp", McpApi.as_view()),
]
