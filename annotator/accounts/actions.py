"""Ways in that need no mail server and no fixed password."""

import hashlib
import secrets
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.models import Session
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotator.accounts import throttling
from annotator.accounts.models import ApiToken, StartCode, User

# Nobody can take this name: other accounts' names cannot contain a space.
DEMO_USERNAME = "demo user"


def _digest(code: str) -> str:
    return hashlib.sha256(code.strip().lower().encode()).hexdigest()


def issue_code(purpose: StartCode.Purpose) -> str:
    code = "-".join(secrets.token_hex(2) for _ in range(5))
    StartCode.objects.create(purpose=purpose, digest=_digest(code))
    return code


def code_is_right(request: HttpRequest, purpose: StartCode.Purpose, code: str) -> bool:
    """Raises `Throttled`."""
    throttling.check(limits := throttling.for_address(request, "codes"))
    right = StartCode.objects.filter(purpose=purpose, digest=_digest(code)).exists()
    if not right:
        throttling.count(limits, code)
    return right


def issue_api_token(user: User, name: str) -> str:
    secret = f"tagsift_{secrets.token_hex(24)}"
    user.api_tokens.create(name=name, digest=_digest(secret))
    return secret


def valid_api_tokens(secret: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(digest=_digest(secret), user__is_active=True)


def owner_of_api_token(request: HttpRequest, secret: str) -> User | None:
    """Raises `Throttled`."""
    throttling.check(limits := throttling.for_address(request, "tokens"))
    tokens = valid_api_tokens(secret)
    token = tokens.select_related("user").first()
    if token is None:
        throttling.count(limits, secret)
        return None
    if token.last_used != (today := timezone.localdate()):
        tokens.update(last_used=today)
    return token.user


def admin_can_sign_in() -> bool:
    admins = User.objects.filter(is_admin=True, is_active=True).exclude(username=DEMO_USERNAME)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def invite(user: User, invited_by: User | None) -> User:
    """Save a new account. Its owner chooses the password, through `password_link`."""
    user.invited_by = invited_by
    user.set_unusable_password()
    user.save()
    return user


def shut_out(user: User) -> None:
    """End the sessions, tokens and links of a closed account, lest reopening it revive them."""
    sessions = Session.objects.all()
    own = [s.pk for s in sessions if s.get_decoded().get(SESSION_KEY) == str(user.pk)]
    sessions.filter(pk__in=own).delete()
    user.api_tokens.all().delete()
    User.objects.filter(pk=user.pk).update(links_made=F("links_made") + 1)


class _Links(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)}{user.links_made or ''}"

    def check_token(self, user: Any, token: str | None) -> bool:
        if not (super().check_token(user, token) and user.is_active):
            return False
        # A manager who kept the link must not gain the rights that the account was given since.
        maker = user.link_maker
        return maker is None or (maker.is_active and may_pass_on_link(maker, user))


links = _Links()


def password_link(user: User, maker: User | None = None) -> str:
    """The path of a page that sets the user's password. It works once, and ends earlier ones."""
    User.objects.filter(pk=user.pk).update(links_made=F("links_made") + 1, link_maker=maker)
    user.refresh_from_db()
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[uid, links.make_token(user)])


def may_pass_on_link(giver: User, user: User) -> bool:
    """Whoever holds the link can become the user, so it must open nothing that the giver lacks."""
    if giver.is_admin:
        return True
    unused = user.invited_by_id == giver.pk and not user.has_usable_password()
    managed = giver.memberships.filter(role="manager").values("project")
    beyond = user.is_admin or user.memberships.exclude(project__in=managed).exists()
    return unused and not beyond
