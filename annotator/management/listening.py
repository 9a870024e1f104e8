"""What `serve` and `web` share."""

import os
import socket
from argparse import ArgumentParser, ArgumentTypeError

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse

from annotator.accounts.actions import admin_can_sign_in, issue_code
from annotator.accounts.models import StartCode
from annotator.demo.project import close_demo, prepare_demo
from annotator.serving import DEFAULT_PORT, LOOPBACK, WEB
from annotator.web import is_local

# With eight connections each, two machines stay below PostgreSQL's default limit of 100.
MOST_BY_DEFAULT = 4
PLAIN_HTTP = """\
Others can reach Tagsift over plain HTTP, so whoever can listen on this network can read passwords.
Behind a TLS proxy, set TAGSIFT_URL.
"""


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 64:
        raise ArgumentTypeError(f"must be from 1 to 64, not {text!r}")
    return int(text)


def share_of_cores(share: float) -> int:
    """How many processes of a kind to run. SQLite has one writer, so more would only queue."""
    if connection.vendor != "postgresql":
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(MOST_BY_DEFAULT, int((cores or 1) * share)))


def add_web_options(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
    parser.add_argument(
        "--host", default=LOOPBACK, help="address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "--processes",
        type=count,
        metavar="N",
        help="web processes (default: 1 on SQLite, else two a core, up to 4)",
    )


def other_web_processes(wanted: int | None) -> list[str]:
    if os.name == "nt":  # A child cannot inherit the socket there.
        return []
    # More than cores, as a save is slowed most by a search that runs in its own process.
    return [WEB] * ((wanted or share_of_cores(2)) - 1)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"cannot listen on {host}, port {port}: {error}. Try another --port."
        ) from None


def _way_in(address: str, *, demo: bool) -> str:
    if demo:
        prepare_demo()
        link = reverse("enter-demo", args=[issue_code(StartCode.Purpose.DEMO)])
        return f"Open this link to try the demo:\n\n    {address}{link}\n\n"
    close_demo()
    if admin_can_sign_in():
        return ""
    code = issue_code(StartCode.Purpose.SETUP)
    link = f"{address}{reverse('setup')}?code={code}"
    return f"Create the admin account there, with the one-time code {code}\n\n    {link}\n\n"


def greeting(listener: socket.socket, host: str, *, demo: bool = False) -> str:
    """Makes the codes that it shows, and ends those of earlier starts."""
    if host in ("0.0.0.0", "::", ""):
        host = socket.gethostname()
    name = f"[{host}]" if ":" in host else host
    address = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
    exposed = address.startswith("http:") and (settings.PUBLIC_URL or not is_local(listener))
    StartCode.objects.all().delete()
    warning = PLAIN_HTTP if exposed else ""
    return f"Tagsift is running at {address}/\n{warning}{_way_in(address, demo=demo)}"
