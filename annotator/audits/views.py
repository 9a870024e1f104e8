from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.audits import actions, planning, status, tables, wording
from annotator.audits.figures import KINDS
from annotator.audits.forms import AbandonForm, ReleaseForm, StartForm
from annotator.audits.models import Audit
from annotator.forms import posted
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.middleware import from_script
from annotator.tables import render_tables
from corpora.exporting import safe_name
from corpora.models import Project
from corpora.refusal import Refused

Stage = Audit.Stage
DEFAULT_MARGIN = 0.01


def _jobs(project: Project) -> dict[str, Any]:
    """Read it before the audit: a page that shows no job does not reload."""
    return {
        "project": project,
        "jobs": list(active_jobs(project).filter(kind__in=actions.JOBS)),
        "failures": unresolved_failures(project).filter(kind__in=actions.JOBS),
    }


def _plan(project: Project, form: StartForm) -> dict[str, Any]:
    if form.is_bound and not form.is_valid():
        return {}
    wishes: dict[str, Any] = form.cleaned_data if form.is_bound else {"margin": DEFAULT_MARGIN}
    expected = planning.expectation(project, with_gold=wishes.get("with_gold", False))
    try:
        actions.check_plan(project, size := expected.size(wishes["margin"]))
    except Refused as refusal:
        return {"refusal": refusal}
    time = planning.working_time(project, size, expected.rate)
    return {"expected": expected, "size": size, "time": time}


def releases(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    form = StartForm(posted(request), initial={"margin": f"{DEFAULT_MARGIN * 100:g}"})
    if form.is_valid() and not from_script(request):  # htmx only asks for a preview.
        try:
            actions.start(project, **form.cleaned_data)
            return redirect("releases", project.pk)
        except Refused as refusal:
            messages.error(request, str(refusal))
    context = _jobs(project) | {"form": form, "history": tables.history(project)}
    running = status.status(project).running
    context |= {"running": running} if running else _plan(project, form)
    return render_tables(request, "audits/releases.html", context)


def _audit(request: HttpRequest, project_id: int, number: int) -> Audit:
    return get_object_or_404(project_for_manager(request, project_id).audits, number=number)


def _report(audit: Audit) -> dict[str, Any]:
    if not audit.rates:
        return {}
    cards = [(KINDS[kind], rate) for kind in KINDS if (rate := audit.rates[kind])]
    context = {"cards": cards, "by_state": tables.by_state(audit)}
    if audit.stage != Stage.ABANDONED and not audit.is_deleted:
        context |= tables.spots(audit) | {"sample": tables.sample(audit)}
    return context | {"sections": audit.statement and wording.sections(audit.statement)}


def audit(request: HttpRequest, project_id: int, number: int) -> HttpResponseBase:
    """Its report, and then its release."""
    context = _jobs(project_for_manager(request, project_id))
    found = _audit(request, project_id, number)
    if found.stage in (Stage.FREEZING, Stage.JUDGING) or not found.frozen:
        return redirect("releases", project_id)
    usual = f"Release {found.project.audits.exclude(name='').count() + 1}"
    form = ReleaseForm(posted(request), initial={"name": usual})
    if form.is_valid():
        try:
            actions.release(found, **form.cleaned_data)
            return redirect("audit", project_id, number)
        except Refused as refusal:
            messages.error(request, str(refusal))
    context |= {"audit": found, "form": form} | _report(found)
    return render_tables(request, "audits/audit.html", context)


@require_POST
def close(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    try:
        actions.close(_audit(request, project_id, number))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("audit", project_id, number)


def abandon(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    found, form = _audit(request, project_id, number), AbandonForm(posted(request))
    if form.is_valid():
        try:
            actions.abandon(found, form.cleaned_data["reason"])
            messages.success(request, f"Audit {number} is abandoned.")
        except Refused as refusal:
            messages.error(request, str(refusal))
    if found.ended:
        return redirect("releases", project_id)
    context = {"project": found.project, "audit": found, "form": form}
    return render(request, "audits/abandon.html", context)


@require_POST
def delete(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    try:
        actions.delete(_audit(request, project_id, number))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("audit", project_id, number)


def download(request: HttpRequest, project_id: int, number: int) -> FileResponse:
    found = _audit(request, project_id, number)
    if not found.archive or not found.archive.storage.exists(str(found.archive)):
        raise Http404
    name = safe_name(f"{found.statement['project']} {found.name}") + ".zip"
    return FileResponse(found.archive.open("rb"), as_attachment=True, filename=name)
