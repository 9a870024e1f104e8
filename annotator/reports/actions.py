"""Taking in a report, and withdrawing one."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Exists, OuterRef
from django.utils.text import Truncator

from annotator.accounts.models import User
from annotator.checks.base import Scan
from annotator.checks.models import Finding
from annotator.checks.schedule import check_now
from annotator.reports import reading
from annotator.reports.complaints import Reported
from annotator.reports.models import Complaint, Report
from annotator.reports.placing import counts_from_zero, place_all
from annotator.reports.reading import Said
from corpora import ledger
from corpora.database import insert_rows
from corpora.formats import FormatError, check_size
from corpora.formats.base import TAG_COLUMNS, one_line
from corpora.formats.tag_fields import as_tag
from corpora.models import Project, Token
from corpora.tagset import Names, assignable

LONGEST_NAME = 100
LONGEST_TEXT = 300


class _Row(NamedTuple):
    line: int
    message: str
    suggestion: str
    key: str
    problem: str = ""
    token_id: int | None = None
    tag_id: int | None = None
    lemma: str = ""
    offer_id: int | None = None


def _digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _short(text: str, most: int = LONGEST_TEXT) -> str:
    return Truncator(one_line(text.replace("\0", ""))).chars(most)


def _offers(project: Project, suggestions: set[str]) -> dict[str, int]:
    """The tag that each names: by its label, or by one column if no other tag shares that."""
    tags, names, offers = assignable(project), Names(project.pk), {}
    for text in suggestions - {""}:
        found = {tag.pk for tag in tags if tag.label == text} or {
            tag.pk for column in TAG_COLUMNS for tag in names.extending(as_tag(text, column) or "")
        }
        if len(found) == 1:
            offers[text] = found.pop()
    return offers


def _rows(project: Project, complaints: Sequence[Said]) -> list[_Row]:
    scan, rows = Scan(project), []
    offers = _offers(project, {said.suggestion for said in complaints})
    for said, place in zip(complaints, place_all(scan, complaints), strict=True):
        message, suggestion = _short(said.message), _short(said.suggestion)
        row = _Row(said.line, message, suggestion, _digest(message, suggestion)[:16])
        if isinstance(place, str):
            rows.append(row._replace(problem=_short(place)))
            continue
        token, tag, lemma = (int(scan.column(name)[place]) for name in ("id", "tag", "lemma"))
        row = row._replace(token_id=token, tag_id=tag or None, lemma=scan.copy.lemmas.words[lemma])
        rows.append(row._replace(offer_id=offers.get(said.suggestion)))
    return rows


def receive(
    project: Project, person: User, name: str, complaints: Sequence[Said]
) -> tuple[Report, bool]:
    """The report, and whether it is new. One that was sent before is not stored again."""
    if zero := counts_from_zero(complaints):
        raise FormatError("words and sentences are counted from 1, not from 0", zero.line, name)
    name, rows = _short(name, LONGEST_NAME) or "Report", _rows(project, complaints)
    digest = _digest(name, [(row.line, row.key, row.token_id) for row in rows])
    with ledger.writing(project.pk):
        defaults = {"name": name, "person": person}
        report, is_new = project.reports.get_or_create(digest=digest, defaults=defaults)
        if is_new:
            wanted = {row.token_id for row in rows if row.token_id}
            if Token.everything.filter(pk__in=wanted).count() < len(wanted):
                raise FormatError("one of its documents was deleted just now; send it again")
            insert_rows(Complaint, ["report_id", *_Row._fields], [(report.pk, *r) for r in rows])
            check_now(project)
    return report, is_new


def receive_file(
    project: Project, person: User, file: "UploadedFile[bytes]"
) -> tuple[Report, bool]:
    name = file.name or ""
    check_size(name, file.size or 0)
    return receive(project, person, name, reading.read(name, file.read()))


def withdraw(report: Report) -> None:
    """Its open findings go, unless another report makes the same complaint. Decisions stay."""
    project = report.project
    with ledger.writing(project.pk):
        Report.objects.filter(pk=report.pk).delete()
        made = Complaint.objects.filter(token=OuterRef("token"), key=OuterRef("key"))
        still_open = project.findings.filter(check_id=Reported.id, state=Finding.State.OPEN)
        still_open.exclude(Exists(made)).delete()
        # A run that has read the report already would bring them back.
        check_now(project)
