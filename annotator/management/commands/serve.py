import shutil
import signal
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from filelock import Timeout
from waitress.server import create_server

from annotator import home
from annotator.accounts.actions import admin_can_sign_in, issue_code
from annotator.accounts.models import StartCode
from annotator.demo.project import close_demo, prepare_demo
from annotator.management.base import TagsiftCommand
from annotator.management.database import prepare_database
from annotator.serving import DEFAULT_PORT, LOOPBACK, Workers

THREADS = 8
MAX_REQUEST_BYTES = 2_000_000_000


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"cannot listen on {host}, port {port}: {error}. Try another --port."
        ) from None


def _way_in(address: str, *, demo: bool) -> str:
    StartCode.objects.all().delete()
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


class Command(TagsiftCommand):
    help = "Run the web server, the workers and the scheduler, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a sample project and a way in")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
        parser.add_argument(
            "--host", default=LOOPBACK, help="address to listen on (default: %(default)s)"
        )

    def handle(self, *, demo: bool, host: str, port: int, **options: Any) -> None:
        try:
            with home.lock("serve").acquire(timeout=0):
                self._serve(_listen(host, port), host, demo=demo)
        except Timeout:
            raise CommandError(f"Tagsift is already running on {home.HOME}") from None

    def _serve(self, listener: socket.socket, host: str, *, demo: bool) -> None:
        shutil.rmtree(home.SPOOL, ignore_errors=True)  # Job rows are the truth.
        prepare_database()
        if host not in (LOOPBACK, "localhost", "::1"):
            settings.ALLOWED_HOSTS = ["*"]  # People will use whatever name the machine has.
        name = (
            socket.gethostname()
            if host in ("0.0.0.0", "::")
            else f"[{host}]"
            if ":" in host
            else host
        )
        address = f"http://{name}:{listener.getsockname()[1]}"
        way_in = _way_in(address, demo=demo)
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        with Workers() as workers:
            threading.Thread(target=server.run, daemon=True).start()
            self.stdout.write(f"Tagsift is running at {address}/\n{way_in}")
            self.stdout.write(f"Your data is in {home.HOME}. Ctrl-C stops everything.")
            self.stdout.flush()
            while not stop.wait(1):
                workers.tend()
