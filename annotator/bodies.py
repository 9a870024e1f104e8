"""Only an upload by someone who is signed in may be large.

Waitress stores a whole request before Django sees any of it, so its parser has to ask.
"""

from contextlib import closing
from copy import copy

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from annotator.accounts.actions import valid_api_tokens
from annotator.accounts.models import User
from corpora.formats import MAX_STREAMED_MB

# Django itself takes no more than this, apart from files.
MAX_BYTES: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
MAX_UPLOAD_BYTES = (MAX_STREAMED_MB + 10) * 2**20  # The largest file, and its form.
TOO_LARGE = (
    f"A request may have {MAX_BYTES / 2**20:g} MB, and an upload of files {MAX_STREAMED_MB:,} MB "
    "if you are signed in or send a valid API token."
)


def _is_known(headers: dict[str, str]) -> bool:
    """It runs in the thread that all connections share, so it waits for no lock: it only reads."""
    scheme, _, secret = headers.get("AUTHORIZATION", "").partition(" ")
    key = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    with closing(connection):
        if scheme.lower() == "bearer":
            return valid_api_tokens(secret).exists()
        person = SessionStore(key).get(SESSION_KEY, 0)
        return bool(person) and User.objects.filter(pk=person, is_active=True).exists()


class _Unavailable(RequestEntityTooLarge):
    code, reason = 503, "Service Unavailable"


class _Parser(HTTPRequestParser):
    refusal = RequestEntityTooLarge(TOO_LARGE)

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        headers = dict(self.headers)
        has_files = headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        is_large = self.chunked or self.content_length >= MAX_BYTES
        try:
            if has_files and is_large and _is_known(headers):
                self.adj = copy(self.adj)
                self.adj.max_request_body_size = MAX_UPLOAD_BYTES
        except Error:
            self.refusal = _Unavailable("The database does not answer. Try again.")

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = self.refusal
        return consumed


class Channel(HTTPChannel):
    """For a server whose own limit is `MAX_BYTES`."""

    parser_class = _Parser
