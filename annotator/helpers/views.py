"""The page of helper taggers."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, user_of
from annotator.forms import whole_number
from annotator.helpers import actions
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.jobs.models import Job
from annotator.starting.actions import chosen_lender, lenders
from annotator.tables import Column, Table, render_tables
from corpora.formats import MAX_FILE_MB, FormatError
from corpora.models import Helper, Project
from taggers.helping.training import LEAST_COVERED

_JOBS = (Job.Kind.HELP, Job.Kind.TRAIN)


def _state(helper: Helper, is_read: bool, project: Project, jobs: set[str]) -> str:
    if not is_read:
        return "Being read" if Job.Kind.HELP in jobs else "Cancelled: add it again, or remove it"
    if project.model and helper.key.hex in project.model.helpers:
        return f"Used by model {project.model.number}"
    if jobs:
        return "Waits for training"
    latest = project.versions.only("number", "helpers", "project").order_by("number").last()
    if latest and helper.key.hex in latest.helpers:
        return f"Used by model {latest.number}, which is not in use"
    words = "that it was not trained on" if helper.is_model else "that its files cover"
    return f"Not used yet: that takes a training with {LEAST_COVERED} checked words {words}"


def _tables(project: Project, jobs: set[str]) -> dict[str, Table]:
    helpers = project.helpers.annotate(read=Count("files", Q(files__ready=True))).order_by("pk")
    columns = [
        Column("Name", "name"),
        Column("Kind", lambda row: "Model" if row.is_model else "Outside tagger"),
        Column("Gold words covered", "gold_share", "share"),
        Column("Other words covered", "other_share", "share"),
        Column("State", lambda row: _state(row, bool(row.read), project, jobs)),
    ]
    of_files = [
        Column("File", "name"),
        Column("Helper", "helper.name"),
        Column("Words", lambda row: row.words if row.ready else None, "number"),
        Column("Commonest tags", "examples", "tag"),
    ]
    empty = "No helpers yet. Add a model or a tagger’s output below."
    help = "A model does not cover gold words that it was trained on, since it would look perfect."
    files = project.helper_files.select_related("helper").order_by("-pk")
    return {
        "helpers": Table(
            "helpers",
            "In this project",
            columns,
            helpers,
            empty,
            help,
            actions="helpers/remove.html",
        ),
        "files": Table("files", "Their files", of_files, files, actions="helpers/remove.html"),
    }


def _add(request: HttpRequest, project: Project) -> None:
    if "source" in request.POST:
        actions.add_model(project, chosen_lender(user_of(request), project, request.POST["source"]))
    else:
        actions.add_output(project, request.POST.get("name", ""), request.FILES.getlist("files"))


def page(request: HttpRequest, project_id: int) -> HttpResponseBase:
    """Its two forms post here, so that a refusal keeps what was typed."""
    project, error = project_for_manager(request, project_id), {}
    if request.method == "POST":
        try:
            _add(request, project)
            return redirect("helpers", project.pk)
        except FormatError as refusal:
            error = {"source" if "source" in request.POST else "output": str(refusal)}
    actions.measure_if_stale(project)
    jobs = list(active_jobs(project).filter(kind__in=_JOBS))
    project.refresh_from_db(fields=["model"])  # A job may have ended since the project was read.
    context = {
        "project": project,
        "jobs": jobs,
        "failures": unresolved_failures(project).filter(kind__in=_JOBS),
        "lenders": lenders(user_of(request), project),
        "names": project.helpers.filter(is_model=False).values_list("name", flat=True),
        "longest_name": actions.LONGEST_NAME,
        "max_mb": MAX_FILE_MB,
        "error": error,
    }
    tables = _tables(project, {job.kind for job in jobs})
    return render_tables(request, "helpers/helpers.html", context | tables)


@require_POST
def remove(request: HttpRequest, project_id: int) -> HttpResponse:
    """The helper in the address, or the one file of it that is named there too."""
    project = project_for_manager(request, project_id)
    if helper := project.helpers.filter(pk=whole_number(request, "helper")).first():
        actions.remove(
            project, helper, whole_number(request, "file") if "file" in request.GET else None
        )
        messages.success(request, "Removed.")
    return redirect("helpers", project.pk)
