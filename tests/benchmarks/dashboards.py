"""Times the dashboards through HTTP, on a million words after weeks of a large team's work."""

import shutil
import time
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

from tests.benchmarks import searching
from tests.support import Server

LOADS = 15
MOST_MS = 300
CSRF = "a" * 32


def _milliseconds(address, session, data=None):
    headers = {"Cookie": f"tagsift_session={session}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
    request, start = (
        Request(address, data and urlencode(data).encode(), headers),
        time.perf_counter(),
    )
    with build_opener(ProxyHandler({})).open(request) as answer:
        answer.read()
    assert answer.url == address, "not signed in"
    return 1000 * (time.perf_counter() - start)


def _time_pages(root, filled, report):
    manager, corrector, person, tokens = filled
    project = f"{root}/projects/1/"

    def decide():
        token = tokens.pop()
        sent = {"client_id": uuid4(), "tab": uuid4(), "queue": "review", "person": person}
        seen = {"seen_version": 0, "doubt": 0, "milliseconds": 2000}
        address = f"{project}review/tokens/{token.pop('id')}/decide/"
        _milliseconds(address, corrector, sent | seen | token)

    pages = {
        "dashboard": (f"{project}dashboard/", manager),
        "team": (f"{project}team/", manager),
        "overview of 50 projects": (f"{root}/", manager),
        "a corrector's overview": (f"{root}/", corrector),
    }
    for name, page in pages.items():
        report.note(f"{name}, first after a restart (ms)", _milliseconds(*page), ".0f")
        for when, before in {"median": lambda: None, "after a decision, median": decide}.items():
            times = [before() or _milliseconds(*page) for _ in range(LOADS)]
            label, required = f"{name}, {when} (ms)", name == "dashboard"
            report.check(label, median(times), ".0f", most=MOST_MS, required=required)
            report.note(f"{label.removesuffix('median (ms)')}slowest (ms)", max(times), ".0f")


def measure(home, report):
    copy = shutil.copytree(home, home.with_name("dashboards"))
    filled = searching.step(copy, "fill", module="dashboard_steps")
    with Server(copy) as server:
        time.sleep(20)  # The workers are loading their compiled code.
        _time_pages(server.address, filled, report)
    shutil.rmtree(copy)
