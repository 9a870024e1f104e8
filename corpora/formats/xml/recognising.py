"""Telling formats by their root element, without loading a parser."""

import re

_PROLOG = r"\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?]\s*)?>"
_ROOT = re.compile(rf"\ufeff?(?:{_PROLOG})*+<(?:[\w.-]+:)?([\w.-]+)", re.S)


def root_of(text: str) -> str:
    match = _ROOT.match(text)
    return match[1] if match else ""
