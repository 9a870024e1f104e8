"""Limits on guessing. Failures are rows, so all processes and machines count together.

A browser in which a person has signed in before has a count of its own, so strangers who use up
the account's or the address's cannot keep that person out.
"""

import ipaddress
import math
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.accounts.models import Failure, User

WINDOW = timedelta(minutes=15)
MOST_FOR_ONE = 10
# A whole class may sign in from one address, and mistype.
MOST_FOR_AN_ADDRESS = 50
KNOWN_FOR = timedelta(days=365)
IPV6_SUBSCRIBER_BITS = 64

# The most failures in `WINDOW`, by what they are counted for.
Limits = dict[str, int]


class Throttled(Exception):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(1, math.ceil(wait.total_seconds()))
        minutes = math.ceil(self.seconds / 60)
        plural = "" if minutes == 1 else "s"
        super().__init__(f"Too many failed attempts. Try again in {minutes} minute{plural}.")

    def mark(self, response: HttpResponse) -> HttpResponse:
        response.status_code, response["Retry-After"] = 429, self.seconds
        return response


def _hidden(text: str) -> str:
    """People type their password as their name."""
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()


def for_address(request: HttpRequest, purpose: str) -> Limits:
    """Behind the proxy, the web server has put the visitor's address in REMOTE_ADDR."""
    place = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        address = ipaddress.IPv6Address(place)
        network = ipaddress.IPv6Network((int(address), IPV6_SUBSCRIBER_BITS), strict=False)
        place = address.ipv4_mapped or network
    return {f"{purpose} from {place}": MOST_FOR_AN_ADDRESS}


def _cookie(user: User) -> str:
    return f"tagsift_known_{user.pk}"


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    """Until the password changes."""
    response.set_signed_cookie(
        _cookie(user),
        secrets.token_hex(),
        salt=user.get_session_auth_hash(),
        max_age=KNOWN_FOR,
        path=reverse("login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def for_signing_in(request: HttpRequest, name: str) -> Limits:
    """Names without an account are limited alike, so that the limit does not tell them apart."""
    if user := User.objects.named(name):
        salt = user.get_session_auth_hash()
        if browser := request.get_signed_cookie(_cookie(user), None, salt, KNOWN_FOR):
            return {f"browser {browser}": MOST_FOR_ONE}
    account = (user.username if user else name).casefold()
    return {f"account {account}": MOST_FOR_ONE} | for_address(request, "passwords")


def check(limits: Limits, own: tuple[int, ...] = ()) -> None:
    since = timezone.now() - WINDOW
    for key, most in limits.items():
        others = Failure.objects.filter(key=_hidden(key), time__gt=since).exclude(pk__in=own)
        if oldest := others.order_by("-time").values_list("time", flat=True)[most - 1 : most]:
            raise Throttled(oldest[0] - since)


def count(limits: Limits, guess: str = "") -> tuple[int, ...]:
    """A `guess` that is repeated, as by a program with a revoked token, counts once."""
    Failure.objects.filter(time__lte=timezone.now() - WINDOW).delete()
    same = _hidden(guess or secrets.token_hex())
    rows = (Failure.objects.get_or_create(key=_hidden(key), guess=same) for key in limits)
    return tuple(row.pk for row, _ in rows)


@contextmanager
def attempt(limits: Limits) -> Iterator[Callable[[], object]]:
    """Counts as a failure unless the block calls what it is given. Use it outside a transaction.

    It is counted first, so that attempts at the same moment cannot all slip through.
    """
    check(limits)
    own = count(limits)
    forgive = Failure.objects.filter(pk__in=own).delete
    try:
        check(limits, own)
    except Throttled:
        forgive()
        raise
    yield forgive
