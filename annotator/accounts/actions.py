"""Ways in that need no mail server and no fixed password."""

import hashlib
import secrets

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.tokens import default_token_generator
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotator.accounts.models import ApiToken, StartCode, User

# Nobody can take this name: other accounts' names cannot contain a space.
DEMO_USERNAME = "demo user"


def _digest(code: str) -> str:
    return hashlib.sha256(code.strip().lower().encode()).hexdigest()


def issue_code(purpose: StartCode.Purpose) -> str:
    code = "-".join(secrets.token_hex(2) for _ in range(5))
    StartCode.objects.create(purpose=purpose, digest=_digest(code))
    return code


def matching_codes(purpose: StartCode.Purpose, code: str) -> QuerySet[StartCode]:
    return StartCode.objects.filter(purpose=purpose, digest=_digest(code))


def issue_api_token(user: User, name: str) -> str:
    secret = f"tagsift_{secrets.token_hex(24)}"
    user.api_tokens.create(name=name, digest=_digest(secret))
    return secret


def owner_of_api_token(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=_digest(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token and token.last_used != (today := timezone.localdate()):
        tokens.update(last_used=today)
    return token.user if token else None


def admin_can_sign_in() -> bool:
    admins = User.objects.filter(is_admin=True, is_active=True).exclude(username=DEMO_USERNAME)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def invite(user: User, invited_by: User | None) -> User:
    """Save a new account. Its owner chooses the password, through `password_link`."""
    user.invited_by = invited_by
    user.set_unusable_password()
    user.save()
    return user


def password_link(user: User) -> str:
    """The path of a page that sets the user's password. It works once."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[uid, default_token_generator.make_token(user)])


def may_pass_on_link(giver: User, user: User) -> bool:
    """Whoever holds the link can become the user, so it must open nothing that the giver lacks."""
    if giver.is_admin:
        return True
    unused = user.invited_by_id == giver.pk and not user.has_usable_password()
    managed = giver.memberships.filter(role="manager").values("project")
    beyond = user.is_admin or user.memberships.exclude(project__in=managed).exists()
    return unused and not beyond
