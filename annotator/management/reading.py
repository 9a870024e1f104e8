"""The options that say how a command reads its files."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from typing import Any

from corpora.formats import FORMATS


def pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected KEY=VALUE, found {text!r}")
    return key, value


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument("--from", choices=FORMATS, help="the files' format (default: detected)")
    parser.add_argument("--encoding", help="such as cp1252 (default: detected)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=pair,
        metavar="KEY=VALUE",
        help="a setting of the format, such as column2=lemma; repeat for more",
    )


def reading_settings(options: Mapping[str, Any]) -> dict[str, str]:
    named = {"format": options["from"], "encoding": options["encoding"]}
    return dict(options["set"]) | {key: value for key, value in named.items() if value}
