from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.models import Scope
from common.errors import BadSettings
from settings_app.declarations import SETTINGS, Values
from settings_app.services import change_settings, current_settings, try_connection
from web.replies import describe_fields
from web.shapes import Shape, Text


class SettingsPatch(Shape):
    patch = serializers.DictField()


class SettingsReset(Shape):
    keys = serializers.ListField(child=Text())


class ConnectionTest(Shape):
    section = Text()
    patch = serializers.DictField(default=dict)


class ConnectionTestReply(Shape):
    ok = serializers.BooleanField()
    section = Text()
    model = Text()
    detail = Text()


class Declaration(Shape):
    key = Text()
    section = Text(source="section.name")
    label = Text()  # type: ignore[assignment]
    description = Text(source="help")
    type = Text()
    default = serializers.JSONField()
    min = serializers.FloatField(allow_null=True)
    max = serializers.FloatField(allow_null=True)
    options = serializers.ListField(child=Text())
    secret = serializers.BooleanField()


class SettingsReply(Shape):
    values = serializers.DictField()
    defaults = serializers.DictField()
    sources = serializers.DictField(child=serializers.ChoiceField(["db", "default"]))
    secret_configured = serializers.DictField(child=serializers.BooleanField())
    schema = Declaration(many=True)


def settings_reply(values: Values) -> Response:
    reply: dict[str, Any] = {
        "values": {key: "" if setting.secret else values[setting] for key, setting in SETTINGS.items()},
        "defaults": {key: setting.default for key, setting in SETTINGS.items()},
        "sources": {key: "db" if key in values.stored else "default" for key in SETTINGS},
        "secret_configured": {key: setting.secret and bool(values[setting]) for key, setting in SETTINGS.items()},
        "schema": SETTINGS.values(),
    }
    return Response(SettingsReply.show(reply))


class SettingsView(APIView):
    scope = Scope.ADMIN

    def handle_exception(self, exc: Exception) -> Response:
        # The protocol answers any bad settings request with 400, where other routes use 422.
        return super().handle_exception(BadSettings(describe_fields(exc)) if isinstance(exc, ValidationError) else exc)


class SettingsApi(SettingsView):
    method_scopes = {"GET": Scope.READ}

    @extend_schema(responses=SettingsReply)
    def get(self, request: Request) -> Response:
        """List every setting. Secrets read back as empty."""
        return settings_reply(current_settings())

    @extend_schema(request=SettingsPatch, responses=SettingsReply)
    def put(self, request: Request) -> Response:
        """Change settings: all of the patch, or none of it."""
        return settings_reply(change_settings(SettingsPatch.read(request.data)["patch"]))


class ResetApi(SettingsView):
    @extend_schema(request=SettingsReset, responses=SettingsReply)
    def post(self, request: Request) -> Response:
        """Restore defaults. This is how a secret is cleared."""
        return settings_reply(change_settings({}, SettingsReset.read(request.data)["keys"]))


class ConnectionTestApi(SettingsView):
    @extend_schema(request=ConnectionTest, responses=ConnectionTestReply)
    def post(self, request: Request) -> Response:
        """Make one real call with the patch applied but not saved."""
        asked = ConnectionTest.read(request.data)
        model, detail = try_connection(asked["section"], asked["patch"])
        return Response({"ok": True, "section": asked["section"], "model": model, "detail": detail})


urlpatterns = [
    path("settings", SettingsApi.as_view()),
    path("settings/reset", ResetApi.as_view()),
    path("settings/test", ConnectionTestApi.as_view()),
]
