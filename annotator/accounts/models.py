from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from corpora.models import Project


class UserManager(BaseUserManager["User"]):
    def named(self, username: str) -> "User | None":
        return self.filter(username__iexact=self.model.normalize_username(username)).first()

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    is_active = models.BooleanField(default=True)
    is_admin = models.BooleanField(default=False)
    creates_projects = models.BooleanField(default=False)
    # Who made the account, and so may hand out its invitation link until it is used.
    invited_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # Only the latest password link works, and only while its maker could make it again.
    links_made = models.PositiveIntegerField(default=0, db_default=0)
    link_maker = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    objects = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="one_user_a_name",
                violation_error_message="This name is taken.",
            )
        ]

    @property
    def may_create_projects(self) -> bool:
        managing = self.memberships.filter(role=Membership.Role.MANAGER)
        return self.is_admin or self.creates_projects or managing.exists()


class Membership(models.Model):
    class Role(models.TextChoices):
        CORRECTOR = "corrector"
        MINI = "mini", "Mini editor"  # Works only in campaigns, with their tags.
        ADJUDICATOR = "adjudicator"  # A corrector who also settles disagreements.
        MANAGER = "manager"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=12, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("project", "user", name="one_role_a_project")]


class StartCode(models.Model):
    """A code that the server printed in its terminal. Each start replaces all of them."""

    class Purpose(models.TextChoices):
        SETUP = "setup"
        DEMO = "demo"

    purpose = models.CharField(max_length=10, choices=Purpose)
    digest = models.CharField(max_length=64)


class ApiToken(models.Model):
    """Lets a program act as its owner. Only a digest of the secret is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateField(null=True)


class Failure(models.Model):
    """A wrong password, code or token, for `throttling`. Both texts are keyed digests."""

    key = models.CharField(max_length=64)
    guess = models.CharField(max_length=64)
    time = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "guess"], name="a_guess_counts_once")]
