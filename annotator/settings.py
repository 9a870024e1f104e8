"""Settings. Those that an admin sets come from the environment, as docs/admins.md lists them."""

import os
import zlib
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import dj_database_url
import django_stubs_ext
import tzlocal
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import lazy

from annotator import public
from annotator.home import HOME, SPOOL, secret_key
from corpora.database import BUSY_SECONDS

django_stubs_ext.monkeypatch()  # Lets generic classes such as ModelForm[User] be subscripted.

_PACKAGE = Path(__file__).parent
# A wheel holds templates/ and static/ inside the package; a checkout holds them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = lazy(secret_key, str)()
ALLOWED_HOSTS = public.LOCAL_HOSTS
PUBLIC_URL = ""
PROXY = os.environ.get("TAGSIFT_PROXY") or "127.0.0.1"
if _public_url := os.environ.get("TAGSIFT_URL"):
    globals().update(public.settings_for(_public_url))
ROOT_URLCONF = "annotator.urls"
TIME_ZONE = str(tzlocal.get_localzone_name() or "UTC")
USE_I18N = False

INSTALLED_APPS = [
    "annotator",
    "annotator.accounts",
    "annotator.audits",
    "annotator.backups",
    "annotator.campaigns",
    "annotator.checks",
    "annotator.crossing",
    "annotator.dashboard",
    "annotator.helpers",
    "annotator.jobs",
    "annotator.lab",
    "annotator.opinions",
    "annotator.reports",
    "annotator.review",
    "annotator.rules",
    "annotator.starting",
    "annotator.tagsets",
    "corpora",
    "corpora.storage",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django_htmx",
]
MIDDLEWARE = [
    "annotator.middleware.content_security_policy",  # First, so that every answer has it.
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.middleware.LoginRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "builtins": [
                "annotator.templatetags.display",
                "annotator.templatetags.navigation",
                "annotator.templatetags.tables",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "tagsift.sqlite3",
}
if _url := os.environ.get("DATABASE_URL"):
    try:
        _database = dict(dj_database_url.parse(_url))
    except ValueError as error:
        raise ImproperlyConfigured(f"DATABASE_URL: {error}") from None
_storage = "corpora.storage.disk.DurableStorage"
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "timeout": BUSY_SECONDS,
        "transaction_mode": "IMMEDIATE",
        # `corpora.database.checkpoint` stands in for automatic checkpoints.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
        "PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit=4000000; PRAGMA cache_size=-32000",
    }
elif _database["ENGINE"].endswith("postgresql"):
    _storage = "corpora.storage.database.DatabaseStorage"
    # Each end notices within a minute that the other has lost power. The systems' own two hours
    # would leave a project locked by a dead machine, or a worker waiting for one.
    _silence = {"keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 60_000}
    _server: dict[str, object] = {
        # On large tables, compiling a query or starting helpers takes longer than running it.
        "jit": "off",
        "max_parallel_workers_per_gather": 0,
        # Tokens lie in the order of the text, so an index costs far less than PostgreSQL assumes.
        "random_page_cost": 1.1,
        # It would read all tokens to join a few decisions on new ones.
        "enable_mergejoin": "off",
        **{f"tcp_{name.removeprefix('tcp_')}": value for name, value in _silence.items()},
    }
    _flags = " ".join(f"-c {name}={value}" for name, value in _server.items())
    _options = {"connect_timeout": 5, "options": _flags, **_silence}
    _database["OPTIONS"] = _options | _database.get("OPTIONS", {})
else:
    raise ImproperlyConfigured("DATABASE_URL must name a PostgreSQL or an SQLite database")
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": _storage},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}


def _number(name: str, default: int, least: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or not least <= int(text) <= 10_000:
        raise ImproperlyConfigured(f"{name} must be from {least} to 10000, not {text!r}")
    return int(text)


BACKUP_HOURS = _number("TAGSIFT_BACKUP_HOURS", 24, least=0)
BACKUPS_KEPT = _number("TAGSIFT_BACKUPS_KEPT", 5, least=1)
BACKUP_FOLDER = Path(os.environ.get("TAGSIFT_BACKUP_FOLDER") or HOME / "backups").expanduser()
_private = {"location": BACKUP_FOLDER, "file_permissions_mode": 0o600}
STORAGES["backups"] = {"BACKEND": "corpora.storage.disk.DurableStorage", "OPTIONS": _private}
# The API's page uses django-ninja's copy of Swagger UI. As an installed app, it would slow every
# command's start by a sixth of a second.
_ninja = distribution("django-ninja")
STATICFILES_DIRS = [_ASSETS / "static", _ninja.locate_file("ninja/static")]
# Browsers keep these files without asking again, so their address changes whenever one does.
_static = [path.read_bytes() for path in sorted((_ASSETS / "static").rglob("*.*"))]
_versions = [_ninja.version.encode(), distribution("django-htmx").version.encode()]
STATIC_URL = f"static/{zlib.crc32(b''.join(_static + _versions)):08x}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 24 * 3600
NINJA_PAGINATION_MAX_LIMIT = 1000

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "projects"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
SESSION_COOKIE_NAME = "tagsift_session"

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {}
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or "filesystem://"
if CELERY_BROKER_URL == "filesystem://":
    CELERY_BROKER_TRANSPORT = "annotator.jobs.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(SPOOL),
        "data_folder_out": str(SPOOL),
        "control_folder": str(SPOOL),
        "polling_interval": 0.1,
    }
elif CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "global_keyprefix": f"tagsift:{Path(_database['NAME']).name}:",  # Others may use it too.
        # A request that wakes a worker waits no longer than this for a Redis that is silent.
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        "max_retries": 0,
        "socket_keepalive": True,
    }

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
