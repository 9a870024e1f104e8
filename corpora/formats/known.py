"""The formats, and which one a file has. To add a format, write its module and list it here."""

from pathlib import PurePath
from typing import IO

from corpora.formats import archive, columns, conllu, decoding, docx, folia, tagged_text, tei, text
from corpora.formats.base import Data, Format, FormatError, Settings

# Of those that recognise a file's content, or else have its suffix, the first is taken.
FORMATS = {
    format.name: format
    for format in [
        conllu.FORMAT,
        tei.FORMAT,
        folia.FORMAT,
        text.FORMAT,
        columns.TSV,
        columns.CSV,
        columns.XLSX,
        columns.FROG,
        columns.TREETAGGER,
        columns.TNT,
        columns.VERTICAL,
        columns.PYRRHA,
        tagged_text.UNDERSCORE,
        tagged_text.SLASH,
        docx.FORMAT,
    ]
}
WRITABLE = {name: format for name, format in FORMATS.items() if format.renderer}
_OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1")


def named(name: str) -> Format:
    if name not in FORMATS:
        raise FormatError(f"there is no format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def _of_text(name: str, start: str) -> Format:
    suffix = PurePath(name).suffix.lower()
    if suffix == ".conllu":  # With a fault near its start, it would pass for other columns.
        return conllu.FORMAT
    textual = [format for format in FORMATS.values() if not format.member]
    if found := next((format for format in textual if format.recognises(start)), None):
        return found
    if found := next((format for format in textual if suffix in format.suffixes), None):
        return found
    if found := next((format for format in FORMATS.values() if suffix in format.suffixes), None):
        raise FormatError(f"this is no {found.label}, whatever its name says; save it as one")
    known = ", ".join(
        dict.fromkeys("." + format.suffixes[0].rpartition(".")[2] for format in FORMATS.values())
    )
    raise FormatError(f"{suffix} files cannot be read; Tagsift reads {known} and .zip")


def of_file(name: str, file: IO[bytes], settings: Settings) -> tuple[Format | None, Settings]:
    """The format, and the settings with what was found on the way. For None, ask `of_zip`."""
    if settings.get("format"):
        return named(settings["format"]), settings
    file.seek(0)
    if archive.is_zip(start := file.read(len(_OLD_OFFICE))):
        return None, settings
    if start == _OLD_OFFICE:
        cause = "this is an old Word or Excel file, or one with a password"
        raise FormatError(f"{cause}; save it as .docx or .xlsx without one")
    encoding = decoding.encoding_of(file, settings)
    return _of_text(name, next(decoding.blocks(file, encoding))), {**settings, "encoding": encoding}


def of_zip(data: Data) -> Format | None:
    """None for an archive of other files."""
    with archive.opened(data, archive.MAX_STREAMED_UNPACKED_MB) as opened:
        names = set(opened.namelist())
    found = next((format for format in FORMATS.values() if format.member in names), None)
    if not found and names & {"mimetype", "[Content_Types].xml"}:
        raise FormatError("this kind of document cannot be read; save it as .docx or .xlsx")
    return found
