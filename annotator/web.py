"""One web process: waitress on a listening socket, which other such processes may share."""

import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.server import create_server

from annotator import bodies
from annotator.serving import LOOPBACK

# Each thread keeps a database connection.
THREADS = 8
# A browser keeps up to six open. Systems commonly allow a process 1,024 open files.
MAX_CONNECTIONS = 700
DRAIN_SECONDS = 5
# A thread that holds a project's lock needs Python's own after each query. By default it would
# wait 5 ms each time, behind a thread that renders a page.
SWITCH_SECONDS = 0.0005


def _proxy() -> dict[str, Any]:
    """Waitress takes the visitor's address and scheme from this one peer, and from no other."""
    if not settings.PUBLIC_URL:
        return {}
    headers = {"x-forwarded-for", "x-forwarded-proto"}
    return {"trusted_proxy": settings.PROXY, "trusted_proxy_headers": headers}


def is_local(listener: socket.socket) -> bool:
    return listener.getsockname()[0] in (LOOPBACK, "::1")


@contextmanager
def answering(listener: socket.socket) -> Iterator[None]:
    """Answer requests until the block ends, and then finish those that are under way."""
    if not is_local(listener) and not settings.PUBLIC_URL:
        settings.ALLOWED_HOSTS = ["*"]  # People will use whatever name the machine has.
    sys.setswitchinterval(SWITCH_SECONDS)
    django = get_wsgi_application()
    get_resolver().reverse_dict  # noqa: B018  (Loads the views, which the first visitor would await.)

    def application(environ: dict[str, Any], start_response: Any) -> Any:
        # With it, waitress would read stored files in the thread that all connections share.
        del environ["wsgi.file_wrapper"]
        return django(environ, start_response)

    server: Any = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=bodies.MAX_BYTES,
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,
        **_proxy(),
    )
    server.channel_class = bodies.Channel
    threading.Thread(target=server.run, daemon=True).start()
    try:
        yield
    finally:
        server.accepting, deadline = False, time.monotonic() + DRAIN_SECONDS
        channels = server.active_channels
        while time.monotonic() < deadline and any(
            channel.requests or channel.total_outbufs_len for channel in list(channels.values())
        ):
            time.sleep(0.05)
