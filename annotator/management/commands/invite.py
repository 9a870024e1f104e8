from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from annotator.accounts.actions import password_link
from annotator.accounts.models import User
from annotator.management.base import TagsiftCommand
from annotator.management.database import prepare_database
from annotator.serving import DEFAULT_PORT, LOOPBACK


class Command(TagsiftCommand):
    help = "Print a link with which a person, such as a locked-out admin, sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument(
            "--address",
            default=settings.PUBLIC_URL or f"http://{LOOPBACK}:{DEFAULT_PORT}",
            help="the server's (default: %(default)s)",
        )

    def handle(self, *, username: str, address: str, **options: Any) -> str:
        prepare_database()
        if (user := User.objects.named(username)) is None:
            raise CommandError(f"nobody is called {username!r}")
        if not user.is_active:
            raise CommandError(f"{user.username} may not sign in; an admin can allow it")
        return address.rstrip("/") + password_link(user)
