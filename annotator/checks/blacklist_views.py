"""The Blacklist page."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.checks import entries, entry_files, overview
from annotator.checks.blacklist import Blacklisted
from annotator.checks.forms import EntryForm, ImportForm
from annotator.checks.models import Entry, Status
from annotator.downloads import attachment
from annotator.forms import posted
from annotator.jobs.actions import active_jobs
from annotator.jobs.models import Job
from annotator.tables import Column, Table, render_tables
from corpora.formats.base import FormatError
from corpora.formats.tables import csv_pieces, xlsx_bytes
from corpora.models import Project
from corpora.refusal import Refused
from corpora.search import QueryError


class Row(NamedTuple):
    entry: Entry
    counts: overview.Counts


def _in_search(project: Project, query: str) -> str:
    return f"{reverse('search', args=[project.pk])}?{urlencode({'q': query})}"


def _entry_tables(project: Project) -> dict[str, Any]:
    counts = overview.counts_by(project.findings.filter(check_id=Blacklisted.id), "key")
    rows = [Row(entry, counts[str(entry.pk)]) for entry in project.blacklist.order_by("-pk")]
    rows.sort(key=lambda row: not row.entry.problem)
    rest = [Column("Level", lambda row: row.entry.get_level_display())]
    rest += [Column("Note", "entry.note"), *overview.COUNT_COLUMNS]
    words = [Column("Word", "entry.form"), Column("Tag", "entry.tag", "tag")]
    words += [Column("Lemma", "entry.lemma"), *rest]
    patterns = [Column("Pattern", "entry.pattern", "tag"), *rest]
    shared: dict[str, Any] = {"help": overview.HIT_RATE, "actions": "checks/entry.html"}
    plain = [row for row in rows if not row.entry.pattern]
    in_context = [row for row in rows if row.entry.pattern]
    return {
        "words": Table("words", "Words and tags", words, plain, **shared),
        "patterns": Table("patterns", "Patterns", patterns, in_context, **shared),
        "entries": len(rows),
        "broken": sum(bool(row.entry.problem) for row in rows),
    }


def _proposals(project: Project) -> Table:
    columns = [
        Column("Analysis", "description"),
        Column("Mostly corrected to", "better"),
        Column("Corrected", "corrected", "number"),
        Column("Of them below the threshold", "confident", "number"),
        Column("Confirmed", "confirmed", "number"),
        Column("Hits", "hits", "number", lambda proposal: _in_search(project, proposal.pattern)),
    ]
    return Table(
        "proposals",
        "Proposed entries",
        columns,
        project.proposed_entries.filter(accepted=None).order_by("-corrected", "pk"),
        "None. An entry is proposed here once correctors have made the same correction several "
        "times, and the tagger still gives that analysis to words that nobody will review.",
        "Hits are the words outside the review queue that the entry would make findings. Most "
        "entries keep to those of which the tagger is least sure. Confirmed cases include gold.",
        rows_a_page=10,
        actions="checks/proposal.html",
    )


def _page(request: HttpRequest, project: Project, **shown: Any) -> HttpResponseBase:
    context = _entry_tables(project) | {
        "project": project,
        "form": EntryForm(),
        "import_form": ImportForm(),
        "proposals": _proposals(project),
        "status": project.check_statuses.filter(check_id=Blacklisted.id).first() or Status(),
        "jobs": list(active_jobs(project).filter(kind=Job.Kind.CHECK)),
    }
    return render_tables(request, "checks/blacklist.html", context | shown)


def _tried(project: Project, entry: Entry) -> entries.Preview:
    if not entries.unlisted(project, [entry]):
        raise Refused("This is on the blacklist already.")
    if fault := entries.fault(project, [entry]):
        raise Refused(fault[1])
    return entries.preview(project, entry)


def _import(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = ImportForm(request.POST, request.FILES)
    try:
        if form.is_valid():
            file = form.cleaned_data["file"]
            read = entry_files.read(project, file.name, file.read(entry_files.MOST_BYTES + 1))
            added = entries.add(project, read)
            rest = f" Listed already: {len(read) - added:,}." if added < len(read) else ""
            messages.success(request, f"Added {added:,} entr{pluralize(added, 'y,ies')}.{rest}")
            return redirect("blacklist", project.pk)
    except (FormatError, Refused) as error:
        form.add_error(None, f"Nothing was imported. {error}")
    return _page(request, project, import_form=form)


def blacklist(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    if "import" in request.POST:
        return _import(request, project)
    form = EntryForm(posted(request), instance=Entry(project=project))
    try:
        if form.is_valid():
            preview = _tried(project, form.instance)
            if "preview" in request.POST:
                return _page(request, project, form=form, preview=preview)
            entries.add(project, [form.instance])
            hits = f"{preview.hits:,} hit{pluralize(preview.hits)}"
            messages.success(request, f"Added the entry. It has {hits}.")
            return redirect("blacklist", project.pk)
    except (QueryError, Refused) as error:
        form.add_error(None, str(error))
    return _page(request, project, form=form)


def export(request: HttpRequest, project_id: int) -> HttpResponseBase:
    cells = list(entry_files.cells(project_for_manager(request, project_id)))
    if request.GET.get("format") == "xlsx":
        return attachment("blacklist.xlsx", [xlsx_bytes(cells)])
    return attachment("blacklist.csv", csv_pieces(cells))


@require_POST
def remove_entry(request: HttpRequest, project_id: int, entry_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    entries.remove(get_object_or_404(project.blacklist, pk=entry_id))
    messages.success(request, "Removed the entry and its findings.")
    return redirect("blacklist", project_id)


@require_POST
def answer_proposal(request: HttpRequest, project_id: int, proposal_id: int) -> HttpResponse:
    proposals = project_for_manager(request, project_id).proposed_entries
    try:
        if proposal := proposals.filter(pk=proposal_id).first():
            entries.answer(proposal, accepted="accept" in request.POST)
            return redirect(f"{reverse('blacklist', args=[project_id])}#proposals")
        messages.error(request, "Later decisions or a newer model have ended that proposal.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("blacklist", project_id)
