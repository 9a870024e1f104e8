"""The start page: the ways in, and what comes next on the way taken."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, user_of
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.review.outlook import ENOUGH_SPOT_CHECKS, outlook
from annotator.starting import actions
from annotator.starting.treebanks import NAMES
from annotator.training.actions import learnable_words
from annotator.training.schedule import FIRST_WORDS
from corpora.formats import FormatError
from corpora.models import Project, Tag, Upload

FILES_SHOWN = 10


def _page(request: HttpRequest, project: Project, error: dict[str, str]) -> HttpResponse:
    jobs = list(active_jobs(project))
    project.refresh_from_db(fields=["model"])  # A job may have ended since the project was read.
    seen, ready = outlook(project), project.uploads.filter(state=Upload.State.READY)
    outside = ready.filter(Q(keeps_tags=True) | Q(comparison__model_wins=True))
    context = {
        "project": project,
        "jobs": jobs,
        "failures": unresolved_failures(project),
        "outlook": seen,
        "text_words": seen.tally.words - seen.tally.gold,
        "tags": project.tags.filter(status=Tag.Status.ACCEPTED).count(),
        "treebanks": project.treebanks.exclude(fetched=None).order_by("pk"),
        "loan": project.loans.exclude(file="").first(),
        "outside": outside.select_related("comparison__version").order_by("-pk")[:FILES_SHOWN],
        "learnable": learnable_words(project),
        "first_words": FIRST_WORDS,
        "enough_spot_checks": ENOUGH_SPOT_CHECKS,
        "names": NAMES,
        "lenders": actions.lenders(user_of(request), project),
        "error": error,
    }
    return render(request, "starting/start.html", context)


def start(request: HttpRequest, project_id: int) -> HttpResponse:
    """Its two forms post here, so that a refusal keeps what was typed."""
    project, sent = project_for_manager(request, project_id), request.POST
    way = "treebank" if "treebank" in sent else "source"
    if request.method != "POST":
        return _page(request, project, {})
    try:
        if way == "treebank":
            actions.fetch_treebank(project, sent["treebank"])
        else:
            chosen = actions.chosen_lender(user_of(request), project, sent.get("source"))
            actions.borrow_model(project, chosen)
    except FormatError as error:
        return _page(request, project, {way: str(error)})
    return redirect("start", project.pk)


@require_POST
def return_loan(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    if learnable_words(project) < FIRST_WORDS:
        messages.error(request, "This project has too few checked words of its own to train on.")
    else:
        actions.return_loan(project)
    return redirect("start", project.pk)
