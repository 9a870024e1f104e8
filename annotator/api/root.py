"""The API as a whole: signing in, errors and its page."""

from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.security import HttpBearer

from annotator.accounts.actions import owner_of_api_token
from annotator.accounts.models import User
from annotator.accounts.throttling import Throttled
from annotator.api import deciding, files, projects, releases, reports
from annotator.middleware import POLICY
from corpora.formats import FormatError
from corpora.refusal import Refused
from corpora.search import QueryError


class PersonalToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := owner_of_api_token(request, token):
            request.user = user
        return user


api = NinjaAPI(
    title="Tagsift",
    version="1",
    description="[Make a personal token](/api/tokens/), and send it as "
    "`Authorization: Bearer TOKEN`. It can do what you can do on the pages.",
    auth=PersonalToken(),
    urls_namespace="api",
    docs_url=None,
)
for module in (projects, files, deciding, reports, releases):
    api.add_router("", module.router)


def _refuse(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    detail = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
    status = 403 if isinstance(error, PermissionDenied) else 400
    response = api.create_response(request, {"detail": detail}, status=status)
    return error.mark(response) if isinstance(error, Throttled) else response


for kind in (BadRequest, FormatError, PermissionDenied, QueryError, Refused, ValidationError):
    api.add_exception_handler(kind, _refuse)
api.add_exception_handler(Throttled, _refuse)


def docs(request: HttpRequest) -> HttpResponse:
    response = render(request, "api/docs.html")
    response["Content-Security-Policy"] = f"{POLICY}; img-src 'self' data:"  # Swagger UI's icons.
    return response
