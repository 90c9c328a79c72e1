"""Bearer tokens for Django REST framework."""

from typing import TYPE_CHECKING, Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import NotAuthenticated
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from access.acting import act_as
from access.models import Scope
from access.tokens import Grant, grant_for

if TYPE_CHECKING:
    from rest_framework.views import APIView


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Grant] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        grant = grant_for(secret.strip()) if scheme.lower() == "bearer" else None
        if not grant:
            return None
        act_as(grant.person, by_token=True)
        return None, grant

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScope(BasePermission):
    """A view's `scope` holds for every method, unless its `method_scopes` names another for one.

    With neither, any token may read, and the rest needs `write`.
    """

    def has_permission(self, request: Request, view: "APIView") -> bool:
        usual = getattr(view, "scope", Scope.READ if request.method in SAFE_METHODS else Scope.WRITE)
        method = "GET" if request.method in SAFE_METHODS else request.method
        grant_of(request).require(getattr(view, "method_scopes", {}).get(method, usual))
        return True


def grant_of(request: Request) -> Grant:
    grant: object = request.auth
    if not isinstance(grant, Grant):
        raise NotAuthenticated(
            "The token is missing or wrong. Send `Authorization: Bearer TOKEN`; `lore up` prints where the token is."
        )
    return grant


class BearerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
