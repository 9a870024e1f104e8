from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase

POLICY = (
    "default-src 'self'; base-uri 'none'; object-src 'none'; frame-src 'none'; "
    "frame-ancestors 'none'; form-action 'self'"
)


def from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or request.headers.get("Accept") == "application/json"


class LoginRequired(LoginRequiredMiddleware):
    """Scripts get 401: they would follow a redirect and take the login page for an answer."""

    def process_view(self, request: HttpRequest, view_func: Any, *rest: Any) -> Any:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None  # It asks for a token instead.
        return super().process_view(request, view_func, *rest)

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if from_script(request):
            return HttpResponse("Sign in again.", status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


def content_security_policy(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
