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
        grant = grant_in(request.META.get("HTTP_AUTHORIZATION", ""))
        if not grant:
            return None
        act_as(grant.person, by_token=True)
        return None, grant

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def grant_in(authorization: str) -> Grant | None:
    scheme, _, secret = authorization.strip().partition(" ")
    return grant_for(secret.strip()) if scheme.lower() == "bearer" else None


class HasScope(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        grant_of(request).require(scope_needed(view, request.method or ""))
        return True


def scope_needed(view: object, method: str) -> Scope:
    """A view's `scope` holds for every method, unless its `method_scopes` names another for one.

    With neither, any token may read, and the rest needs `write`.
    """
    usual = getattr(view, "scope", Scope.READ if method in SAFE_METHODS else Scope.WRITE)
    scope: Scope = getattr(view, "method_scopes", {}).get("GET" if method in SAFE_METHODS else method, usual)
    return scope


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
