"""The settings that follow from TAGSIFT_URL, the address under which people reach Tagsift."""

from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

LOCAL_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
YEAR = 365 * 24 * 3600


def origin(url: str) -> str:
    """As a browser spells it: in lower case and ASCII, without the usual port or a slash."""
    try:
        parts = urlsplit(url.strip())
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except (KeyError, ValueError):
        host = ""
    if not host or parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        raise ImproperlyConfigured(
            f"TAGSIFT_URL must be like https://tagsift.example.org, with no path, not {url!r}"
        )
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, usual_port) else f":{port}")


def settings_for(url: str) -> dict[str, Any]:
    public = origin(url)
    secure, host = public.startswith("https:"), urlsplit(public).hostname or ""
    return {
        "PUBLIC_URL": public,
        "ALLOWED_HOSTS": [f"[{host}]" if ":" in host else host, *LOCAL_HOSTS],
        "CSRF_TRUSTED_ORIGINS": [public],
        "CSRF_COOKIE_SECURE": secure,
        "SESSION_COOKIE_SECURE": secure,
        "SECURE_SSL_REDIRECT": secure,
        "SECURE_SSL_HOST": urlsplit(public).netloc,
        "SECURE_REDIRECT_EXEMPT": ["^healthz$"],
        "SECURE_HSTS_SECONDS": YEAR if secure else 0,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": secure,
        "SECURE_HSTS_PRELOAD": secure,
    }
