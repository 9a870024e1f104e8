"""Forks Tagsift's processes from one that has loaded the libraries, which is most of their start.

Each line on standard input asks for one, and is answered with its id. Its exit status appears in
a file beside its log. When the input closes, all of them are killed.
"""

import gc
import json
import os
import signal
import sys
from importlib import import_module
from pathlib import Path

from taggers.training import warm_up

# Only what reads no setting.
LIBRARIES = [
    *("celery.app.base", "celery.bin.celery", "celery.apps.worker", "kombu.transport.redis"),
    *("django.core.management", "django.db.migrations.executor", "django.forms", "django.test"),
    *("psycopg", "pydantic.main", "waitress", "lark", "corpora.formats"),
]
logs = {}


def _reap(*_):
    for pid in list(logs):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            Path(f"{logs.pop(pid)}.status").write_text(str(os.waitstatus_to_exitcode(status)))


def _become(function, arguments, environment, log):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    os.environ.update(environment)
    import_module("django").setup()
    getattr(import_module("tests.faults.inside"), function)(*arguments)


def main():
    for name in LIBRARIES:
        import_module(name)
    warm_up()
    gc.freeze()
    signal.signal(signal.SIGCHLD, _reap)
    for line in sys.stdin:
        wish = json.loads(line)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if pid := os.fork():
            logs[pid] = wish["log"]
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        if not pid:
            return _become(**wish)
        print(pid, flush=True)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for pid in logs:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    return None


if __name__ == "__main__":
    main()
