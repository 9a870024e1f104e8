"""Metadata as people type it."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError

from corpora.formats.base import clean

MAX_KEY, MAX_VALUE = 100, 1000
# Offered wherever metadata is typed. Any other key will do as well.
USUAL_KEYS = ("genre", "source")


def checked(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each on one line, since it may be exported as a comment. An empty value stays."""
    metadata = {}
    for typed in pairs:
        key, value = (" ".join(clean(text).split()) for text in typed)
        if not key and value:
            raise ValidationError(f"“{value[:50]}” needs a key, such as genre.")
        if "=" in key or "\0" in key + value:
            raise ValidationError("A key cannot contain “=”, and no metadata a NUL character.")
        if len(key) > MAX_KEY or len(value) > MAX_VALUE:
            raise ValidationError(
                f"A key may have {MAX_KEY} characters, and a value {MAX_VALUE:,}."
            )
        if key:
            metadata[key] = value
    return metadata


def merged(old: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """An empty value removes its key."""
    return {key: value for key, value in {**old, **changes}.items() if value}
