"""The lexicon page, and the preview of a word list."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.downloads import attachment
from annotator.forms import typed, whole_number
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.jobs.models import Job
from annotator.starting import actions, lexicon_files
from annotator.starting.models import LexiconFile
from corpora import lexicon
from corpora.formats import MAX_FILE_MB, FormatError
from corpora.formats.base import Choice
from corpora.formats.lexicon import Lexicon
from corpora.formats.tables import csv_pieces
from corpora.models import Project
from corpora.stored_files import drop
from corpora.tagset import label

ENTRIES_A_PAGE = 50
ENTRIES_SHOWN, TAGS_SHOWN, LINES_SHOWN = 8, 60, 5


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    word, tag = typed(request, "word"), typed(request, "tag")
    jobs = list(active_jobs(project).filter(kind__in=(Job.Kind.LEXICON, Job.Kind.TRAIN)))
    found = lexicon.search(project, word, tag).select_related("tag")
    context = {
        "project": project,
        "jobs": jobs,
        "failures": unresolved_failures(project).filter(kind=Job.Kind.LEXICON),
        "waiting": project.lexicon_files.filter(confirmed=False).first(),
        "entries": Paginator(found, ENTRIES_A_PAGE).get_page(request.GET.get("page")),
        "word": word,
        "tag": tag,
        "max_mb": MAX_FILE_MB,
    }
    return render(request, "starting/lexicon.html", context)


@require_POST
def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    try:
        if (file := request.FILES.get("file")) is None:
            raise FormatError("Choose a file.")
        received = actions.receive_lexicon(project, file.name or "lexicon", file)
    except FormatError as error:
        messages.error(request, str(error))
        return redirect("lexicon", project.pk)
    return redirect("lexicon-preview", project.pk, received.pk)


def _wanted(request: HttpRequest, shown: list[Choice]) -> dict[str, str]:
    """The choices that a person has made. Guesses that rested on a changed one are made again."""
    settings = {}
    for choice in shown:
        settings[choice.key] = request.POST.get(choice.key) or choice.value
        if choice.leads and settings[choice.key] != choice.value:
            break
    return settings


def _findings(project: Project, source: Lexicon) -> dict[str, Any]:
    entries = lexicon_files.read(project, source, lexicon_files.PREVIEW_ENTRIES)
    known, unknown, retired = lexicon_files.fit(project, (tag for _, tag, _ in entries.rows))
    return {
        "count": len(entries.rows),
        "is_part": len(entries.rows) + len(entries.unusable) == lexicon_files.PREVIEW_ENTRIES,
        "sample": [(form, label(tag), lemma) for form, tag, lemma in entries.rows[:ENTRIES_SHOWN]],
        "unusable": len(entries.unusable),
        "unusable_lines": entries.unusable[:LINES_SHOWN],
        "known": len(known),
        "unknown": [(label(tag), count) for tag, count in unknown.most_common(TAGS_SHOWN)],
        "unknown_tags": len(unknown),
        "unknown_entries": unknown.total(),
        "retired_entries": retired.total(),
    }


def preview(request: HttpRequest, project_id: int, file_id: int) -> HttpResponse:
    project, sent = project_for_manager(request, project_id), request.POST
    received = get_object_or_404(project.lexicon_files, pk=file_id, confirmed=False)
    row = LexiconFile.objects.filter(pk=received.pk)
    if "discard" in sent:
        drop(row)
        return redirect("lexicon", project.pk)
    # Unasked, a word list adds tags only to a project that has none.
    adds_tags = sent["unknown"] == "add" if "unknown" in sent else not project.tags.exists()
    context: dict[str, Any] = {"project": project, "received": received, "adds_tags": adds_tags}
    try:
        source = lexicon_files.opened(received, received.settings)
        context["choices"] = shown = source.choices()
        unchanged = (settings := _wanted(request, shown)) == {c.key: c.value for c in shown}
        if not unchanged:
            source = lexicon_files.opened(received, settings)
            context["choices"] = source.choices()
            row.update(settings=settings)
        context |= (found := _findings(project, source))
        if "load" in sent and unchanged:
            if not found["known"] and not adds_tags:
                raise FormatError("None of its tags is in the tagset, so nothing would be loaded.")
            actions.load_lexicon(received, settings, adds_tags=adds_tags)
            return redirect("lexicon", project.pk)
    except FormatError as error:
        context["error"] = str(error)
    return render(request, "starting/lexicon_preview.html", context)


def download(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    return attachment(f"{project.name} lexicon.csv", csv_pieces(lexicon.as_table(project)))


@require_POST
def remove(request: HttpRequest, project_id: int) -> HttpResponse:
    """The entry in the address, or else all that its search finds."""
    project = project_for_manager(request, project_id)
    query = {name: typed(request, name) for name in ("word", "tag")}
    if "entry" in request.GET:
        removed = lexicon.remove(project, project.lexicon.filter(pk=whole_number(request, "entry")))
        query["page"] = typed(request, "page")
    else:
        removed, query = actions.remove_entries(project, **query), {}
    messages.success(request, f"Removed {removed:,} {'entry' if removed == 1 else 'entries'}.")
    return redirect(
        reverse("lexicon", args=[project.pk], query=query if any(query.values()) else {})
    )
