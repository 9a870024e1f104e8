from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.checks.forms import EntryForm
from annotator.checks.models import Entry
from annotator.forms import posted
from annotator.jobs.actions import active_jobs, last_job, request_job
from annotator.jobs.models import Job
from corpora import ledger


def blacklist(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    form = EntryForm(posted(request), instance=Entry(project=project))
    if form.is_valid():
        with ledger.writing(project.pk):
            form.save()
            request_job(project.pk, Job.Kind.CHECK)
        return redirect("blacklist", project.pk)
    context = {
        "project": project,
        "form": form,
        "jobs": list(active_jobs(project).filter(kind=Job.Kind.CHECK)),
        "entries": project.blacklist.order_by("form", "pk"),
        "last_check": last_job(project, Job.Kind.CHECK),
    }
    return render(request, "checks/blacklist.html", context)


@require_POST
def remove_entry(request: HttpRequest, project_id: int, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(project_for_manager(request, project_id).blacklist, pk=entry_id)
    with ledger.writing(project_id):
        entry.project.findings.filter(check_id="blacklist", key=str(entry.pk)).delete()
        entry.delete()
    messages.success(request, "Removed the entry and its findings.")
    return redirect("blacklist", project_id)


@require_POST
def check_now(request: HttpRequest, project_id: int) -> HttpResponse:
    request_job(project_for_manager(request, project_id).pk, Job.Kind.CHECK)
    return redirect("blacklist", project_id)
