"""The formats, and which one a file has. To add a format, write its module and list it here."""

from pathlib import PurePath

from corpora.formats import archive, conllu, folia, tei, text
from corpora.formats.base import Format, FormatError

# Of those that recognise a file's content, or else have its suffix, the first is taken.
FORMATS = {
    format.name: format
    for format in [
        conllu.FORMAT,
        tei.FORMAT,
        folia.FORMAT,
        text.FORMAT,
    ]
}
WRITABLE = {name: format for name, format in FORMATS.items() if format.render}


def named(name: str) -> Format:
    if name not in FORMATS:
        raise FormatError(f"there is no format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def of_text(name: str, start: str) -> Format:
    suffix = PurePath(name).suffix.lower()
    textual = [format for format in FORMATS.values() if not format.member]
    if found := next((format for format in textual if format.recognises(start)), None):
        return found
    if found := next((format for format in textual if suffix in format.suffixes), None):
        return found
    known = ", ".join(dict.fromkeys(format.suffixes[0] for format in FORMATS.values()))
    raise FormatError(f"{suffix} files cannot be read; Tagsift reads {known} and .zip")


def of_zip(data: bytes) -> Format | None:
    """None for an archive of other files."""
    with archive.opened(data) as opened:
        names = set(opened.namelist())
    return next((format for format in FORMATS.values() if format.member in names), None)
