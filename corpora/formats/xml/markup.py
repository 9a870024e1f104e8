"""Markup as text."""

import re
from collections.abc import Mapping
from functools import lru_cache

# An attribute whose value is None is left out, or removed.
Attributes = Mapping[str, str | None]

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
# XML has no way to write the rest of these.
_SPECIAL = "&<>\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_IN = {quote: re.compile(f"[{quote}{_SPECIAL}]") for quote in ("", '"', "'")}


def escape(text: str, quote: str = "") -> str:
    return _IN[quote].sub(lambda match: _ESCAPES.get(match[0], "\ufffd"), text)


@lru_cache(maxsize=50_000)
def _written(name: str, value: str, quote: str = '"') -> str:
    return f" {name}={quote}{escape(value, quote)}{quote}"


def start_tag(name: str, attributes: Attributes) -> str:
    written = [_written(key, value) for key, value in attributes.items() if value is not None]
    return f"<{name}{''.join(written)}>"


def element(name: str, attributes: Attributes, content: str = "") -> str:
    """The content is markup."""
    tag = start_tag(name, attributes)
    return f"{tag}{content}</{name}>" if content else f"{tag[:-1]}/>"


def changed(tag: str, changes: Attributes) -> str:
    """The start tag with other values. New attributes come last, quoted as the others are."""
    left, quote, pieces, done = dict(changes), '"', [], 0
    for match in ATTRIBUTE.finditer(tag):
        quote = match[0][-1]
        if match[1] in left:
            value, at = left.pop(match[1]), match.start(match.lastindex or 0)
            if value is None:
                pieces.append(tag[done : match.start()])
            else:
                pieces.append(tag[done:at] + escape(value, quote) + quote)
            done = match.end()
    last = len(tag[:-1].removesuffix("/").rstrip())
    added = [_written(key, value, quote) for key, value in left.items() if value is not None]
    return "".join([*pieces, tag[done:last], *added, tag[last:]])


def as_id(name: str) -> str:
    """A name that `xml:id` allows."""
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", name)
    return name if re.match(r"[A-Za-z_]", name) else f"doc{name}"
