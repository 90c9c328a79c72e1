from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.models import Scope
from analytics.opens import report_opened
from memories.uris import Uri
from web.shapes import Shape, Text


class Usage(Shape):
    query_id = Text(default="")
    node_uris = serializers.ListField(
        child=Text(), default=list, max_length=100, help_text="Empty: all that were shown."
    )


class UsageReport(Usage):
    success = serializers.BooleanField(default=True)


class UsageReply(Usage):
    updated_count = serializers.IntegerField()


class UsageApi(APIView):
    scope = Scope.READ

    @extend_schema(request=UsageReport, responses=UsageReply)
    def post(self, request: Request) -> Response:
        """Mark memories that a recall showed as Used. An unknown id or a repeat counts nothing."""
        report = UsageReport.read(request.data)
        uris = [Uri.parse(uri) for uri in report["node_uris"]]
        count = (report_opened(uris, report["query_id"]) or 0) if report["success"] else 0
        return Response(UsageReply.show({**report, "updated_count": count}))


urlpatterns = [path("browse/recall/usage", UsageApi.as_view())]
