"""Complaints in a table, or in the MISC column of CoNLL-U."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from corpora.formats import FormatError, archive, conllu
from corpora.formats.base import clean, one_line
from corpora.formats.sheets import ID, MISC, misc_items
from corpora.formats.source import naming
from corpora.formats.tables import open_table

MOST_COMPLAINTS = 10_000
# What a header may call each column. Of two names for one column, the earlier counts.
HEADINGS = {
    "message": ("message", "complaint", "problem", "error", "comment", "note"),
    "sent_id": ("sent id", "sentid", "sentence id"),
    "sentence": ("sentence number", "sentence", "sent"),
    "document": ("document", "doc", "document id", "doc id", "newdoc id", "file"),
    "word": ("word id", "word number", "word", "position", "id"),
    "token": ("token id", "token"),
    "form": ("form", "word form"),
    "suggestion": ("suggestion", "suggested tag", "suggested", "expected tag", "expected"),
}
_TITLE_LINES = 20
_CODE_FENCE = "```"
_NO_HEADER = (
    "no row is a header with “message” and with either “token id”, or “sent_id” and “word id”"
)
_COMPLAINT, _SUGGESTION = "Complaint", "Suggestion"

Row = tuple[int, list[str]]  # With its line.


class Said(NamedTuple):
    """A complaint as it came. What is not given is empty."""

    line: int
    message: str = ""
    token: str = ""
    document: str = ""
    sent_id: str = ""
    sentence: str = ""  # Its number in the document.
    word: str = ""  # Its number in the sentence.
    form: str = ""
    suggestion: str = ""
    forms: Sequence[str] = ()  # Of the whole sentence.


def _heading(cell: str) -> str:
    return " ".join(re.sub(r"[\W_]", " ", cell).casefold().split())


def _columns(header: list[str], body: list[Row]) -> dict[str, int]:
    headings = list(map(_heading, header))
    for i, heading in enumerate(headings):
        if heading in ("word", "token"):  # Such a column may hold numbers or the words themselves.
            cells = [cells[i] for _, cells in body if any(cells[i : i + 1])]
            if 2 * sum(cell.isdecimal() for cell in cells) < len(cells):
                headings[i] = "word form"
    columns = {
        role: headings.index(name)
        for role, names in HEADINGS.items()
        for name in reversed(names)
        if name in headings
    }
    if not columns.keys() & {"sent_id", "sentence"}:
        return {role: i for role, i in columns.items() if role != "word"}
    # Many tools call a word's number in its sentence its token id.
    if "token" in columns and ("word" not in columns or headings[columns["word"]] == "id"):
        columns["word"] = columns.pop("token")
    return columns


def _from_table(name: str, data: bytes) -> Iterator[Said]:
    table = open_table(name, data)
    cleaned = ((line, list(map(one_line, cells))) for line, cells in table.numbered())
    rows = list(islice((row for row in cleaned if any(row[1])), MOST_COMPLAINTS + _TITLE_LINES + 1))
    for at, (_, header) in enumerate(rows[:_TITLE_LINES]):
        body = rows[at + 1 :]
        columns = _columns(header, body)
        if "message" in columns and columns.keys() & {"token", "word"}:
            break
    else:
        raise FormatError(_NO_HEADER)
    if len(body) > MOST_COMPLAINTS:
        raise _too_many()
    for line, cells in body:
        if any(cells[len(header) :]):
            cause = "it has more cells than the header; put text with commas in quotes"
            raise FormatError(cause, line)
        if cells != header and cells[0] != _CODE_FENCE:
            given = {role: cells[i] for role, i in columns.items() if i < len(cells)}
            yield Said(line)._replace(**given)  # type: ignore[arg-type]


def _from_conllu(file: conllu.Conllu) -> Iterator[Said]:
    for sent_id, first_line, sheet, _ in file.parsed():
        for line, text in enumerate(sheet.lines, first_line):
            if f"{_COMPLAINT}=" not in text:
                continue
            cells = text.split("\t")
            items = [i.partition("=") for i in misc_items("".join(cells[MISC : MISC + 1]))]
            messages = [one_line(value) for key, _, value in items if key.strip() == _COMPLAINT]
            suggestion = next((clean(v) for key, _, v in items if key.strip() == _SUGGESTION), "")
            if not messages and not re.match(r"#\s*text\b", text):
                raise FormatError(f"{_COMPLAINT}= belongs in a word’s tenth column, MISC", line)
            word = Said(line, sent_id=sent_id, word=cells[ID].strip(), forms=sheet.forms)
            yield from (word._replace(message=m, suggestion=suggestion) for m in messages)


def _too_many() -> FormatError:
    return FormatError(f"it has more than {MOST_COMPLAINTS:,} complaints; split it")


def read(name: str, data: bytes) -> list[Said]:
    with naming(name):
        file = None if archive.is_zip(data) else conllu.Conllu(name, data, {})
        if file and (
            name.lower().endswith(conllu.FORMAT.suffixes)
            or conllu.FORMAT.recognises(next(file.blocks()))
        ):
            found, hint = _from_conllu(file), f"; write {_COMPLAINT}= and a message in MISC"
        else:
            found, hint = _from_table(name, data), ""
        complaints = list(islice(found, MOST_COMPLAINTS + 1))
        if len(complaints) > MOST_COMPLAINTS:
            raise _too_many()
        if not complaints:
            raise FormatError(f"it has no complaints{hint}")
    return complaints
