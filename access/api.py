from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.models import Scope
from access.tokens import issue_token, revoke_token
from web.shapes import Shape, Text


class TokenName(Shape):
    name = Text()


class TokenGrant(TokenName):
    scope = serializers.ChoiceField(Scope.values, default=Scope.WRITE)


class NewToken(TokenGrant):
    token = Text(help_text="Shown this once.")


class TokensApi(APIView):
    scope = Scope.ADMIN

    @extend_schema(request=TokenGrant, responses=NewToken)
    def post(self, request: Request) -> Response:
        """Make a named token."""
        asked = TokenGrant.read(request.data)
        return Response(NewToken.show(asked | {"token": issue_token(asked["name"], Scope(asked["scope"]))}))

    @extend_schema(parameters=[TokenName], responses={200: TokenName})
    def delete(self, request: Request) -> Response:
        """Revoke a token at once."""
        asked = TokenName.read(request.query_params)
        revoke_token(asked["name"])
        return Response(asked)


class OwnTokenApi(APIView):
    @extend_schema(responses=TokenGrant)
    def get(self, request: Request) -> Response:
        """The name and scope of the token that this request came with."""
        return Response(TokenGrant.show(grant_of(request)))


urlpatterns = [path("tokens", TokensApi.as_view()), path("tokens/self", OwnTokenApi.as_view())]
