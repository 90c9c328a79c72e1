"""The short way from a request to a view of the API."""

from collections.abc import Callable
from functools import lru_cache

from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, ResolverMatch, resolve


@lru_cache(maxsize=64)
def api_route(path: str) -> ResolverMatch | None:
    try:
        return resolve(path) if path.startswith("/api/") else None
    except Resolver404:
        return None


class ApiMiddleware:
    """Calls the API's views itself. The middleware after it is for browsers: sessions, CSRF, messages and sign-in."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not (route := api_route(request.path_info)):
            return self._get_response(request)
        request.resolver_match = route
        response: HttpResponseBase = route.func(request, *route.args, **route.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response
