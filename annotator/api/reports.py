"""Complaints from downstream tools."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import AfterValidator, ConfigDict

from annotator.accounts.access import project_for_manager, user_of
from annotator.api.schemas import Pages
from annotator.reports import actions, outcomes
from annotator.reports.models import Report
from annotator.reports.reading import MOST_COMPLAINTS, Said
from corpora.formats.base import one_line

router = Router(tags=["Reports"])
Text = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(one_line)]


class ComplaintIn(Schema):
    """Name the word by `token`, or by `word` with `sent_id`, or with `document` and `sentence`."""

    # A misspelt `form` would switch off its check unnoticed.
    model_config = ConfigDict(extra="forbid")

    message: Text
    token: int | None = Field(None, description="Its id, as a search gives it")
    sent_id: Text | None = Field(None, description="As in the exported CoNLL-U")
    document: Text | None = Field(None, description="The name of a document or file")
    sentence: int | None = Field(None, description="Its number in the document, from 1")
    word: int | None = Field(None, description="Its number in the sentence, from 1")
    form: Text | None = Field(None, description="The word itself, which must then fit")
    suggestion: Text | None = Field(None, description="A tag's label, or one of its columns")


class ReportIn(Schema):
    name: str = Field(max_length=actions.LONGEST_NAME, description="Correctors see it")
    complaints: list[ComplaintIn] = Field(min_length=1, max_length=MOST_COMPLAINTS)


class ReportOut(Schema):
    id: int = Field(alias="report.pk")
    name: str = Field(alias="report.name")
    created: datetime = Field(alias="report.created")
    placed: int
    unplaced: int
    open: int = Field(alias="counts.open")
    fixed: int = Field(alias="counts.fixed")
    dismissed: int = Field(alias="counts.dismissed")
    hit_rate: float | None = Field(alias="counts.hit_rate")


class Unplaced(Schema):
    line: int = Field(description="Of the file, or else the complaint's number, from 1")
    problem: str


class ReportDetail(ReportOut):
    problems: list[Unplaced]

    @staticmethod
    def resolve_problems(outcome: outcomes.Outcome) -> Any:
        return outcomes.unplaced(outcome.report)


RECEIVED = {200: ReportDetail, 201: ReportDetail}


def _answer(report: Report, is_new: bool = False) -> Status[Any]:
    [outcome] = outcomes.outcomes(Report.objects.filter(pk=report.pk))
    return Status(201 if is_new else 200, outcome)


@router.post("/projects/{project_id}/reports", response=RECEIVED, summary="Send complaints")
def send(request: HttpRequest, project_id: int, report: ReportIn) -> Any:
    """For managers. They become findings. A retry gets the same report, with status 200."""
    project = project_for_manager(request, project_id)
    given = (complaint.model_dump(exclude_none=True) for complaint in report.complaints)
    complaints = [
        Said(line, **{name: str(value) for name, value in fields.items()})
        for line, fields in enumerate(given, 1)
    ]
    return _answer(*actions.receive(project, user_of(request), report.name, complaints))


@router.post("/projects/{project_id}/reports/file", response=RECEIVED, summary="Send a file")
def send_file(request: HttpRequest, project_id: int, file: File[UploadedFile]) -> Any:
    """For managers. A table, or CoNLL-U with `Complaint=` in MISC."""
    project = project_for_manager(request, project_id)
    return _answer(*actions.receive_file(project, user_of(request), file))


@router.get("/projects/{project_id}/reports", response=list[ReportOut], summary="Reports")
@paginate(Pages)
def reports(request: HttpRequest, project_id: int) -> Any:
    """For managers. The latest first."""
    return outcomes.outcomes(project_for_manager(request, project_id).reports.all())


@router.get("/projects/{project_id}/reports/{int:report_id}", response=ReportDetail, summary="One")
def one_report(request: HttpRequest, project_id: int, report_id: int) -> Any:
    """For managers."""
    project = project_for_manager(request, project_id)
    return _answer(get_object_or_404(project.reports, pk=report_id))


@router.delete("/projects/{project_id}/reports/{int:report_id}", response={204: None})
def withdraw(request: HttpRequest, project_id: int, report_id: int) -> Any:
    """For managers. Its open findings go; decisions stay."""
    project = project_for_manager(request, project_id)
    if found := project.reports.filter(pk=report_id).first():
        actions.withdraw(found)
    return Status(204, None)
