from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.models import Person, Scope
from access.people import person_named
from access.tokens import issue_token, revoke_token
from web.shapes import Shape, Text


class TokenName(Shape):
    name = Text()


class TokenGrant(TokenName):
    scope = serializers.ChoiceField(Scope.values, default=Scope.WRITE)


class NewToken(TokenGrant):
    token = Text(help_text="Shown this once.")


class OwnToken(TokenGrant):
    person = Text()


class TokenOfPerson(TokenName):
    person = Text(default="", help_text="Whose it is, if not the caller's.")


class TokensApi(APIView):
    scope = Scope.ADMIN

    @extend_schema(request=TokenGrant, responses=NewToken)
    def post(self, request: Request) -> Response:
        """Make a named token for the caller's own person."""
        asked = TokenGrant.read(request.data)
        return Response(NewToken.show(asked | {"token": issue_token(asked["name"], Scope(asked["scope"]))}))

    @extend_schema(parameters=[TokenOfPerson], responses={200: TokenName})
    def delete(self, request: Request) -> Response:
        """Revoke a token at once."""
        asked = TokenOfPerson.read(request.query_params)
        revoke_token(asked["name"], person_named(asked["person"]).pk if asked["person"] else None)
        return Response(TokenName.show(asked))


class OwnTokenApi(APIView):
    @extend_schema(responses=OwnToken)
    def get(self, request: Request) -> Response:
        """The name, scope and person of the token that this request came with."""
        grant = grant_of(request)
        return Response(OwnToken.show(vars(grant) | {"person": Person.objects.get(pk=grant.person).name}))


urlpatterns = [path("tokens", TokensApi.as_view()), path("tokens/self", OwnTokenApi.as_view())]
