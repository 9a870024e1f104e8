"""The real settings on a scratch folder. TEST_DATABASE_URL picks PostgreSQL instead of SQLite."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="tagsift-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(
    TAGSIFT_HOME=_home,
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    CELERY_BROKER_URL="memory://",
    # Playwright keeps an event loop running in the test process.
    DJANGO_ALLOW_ASYNC_UNSAFE="1",
)

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATABASES, INSTALLED_APPS  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # Threads need a file to share.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
INSTALLED_APPS += ["django.contrib.staticfiles"]  # The live server finds static files through it.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each new client would list all static files first.
