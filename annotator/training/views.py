from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, require_admin, user_of
from annotator.jobs.actions import active_jobs, request_job, unresolved_failures
from annotator.jobs.models import Job
from annotator.tables import render_tables
from annotator.training.actions import (
    decisions_for_update,
    go_back_to,
    new_decisions,
    rejected_recipe,
    use_recipe,
)
from annotator.training.forms import RecipeForm
from annotator.training.listing import recipe_in_words, versions_table
from corpora import ledger
from corpora.models import Project
from corpora.versions import making_of, recipe_of

KINDS = (Job.Kind.TRAIN, Job.Kind.TAG)


def _page(request: HttpRequest, project: Project, form: RecipeForm | None) -> HttpResponseBase:
    if not form and "HX-Request" not in request.headers:  # The form does not reload itself.
        form = RecipeForm(project, None, editable=user_of(request).is_admin)
    jobs = list(active_jobs(project).filter(kind__in=KINDS))
    # A job may have ended since the project was read.
    project.refresh_from_db(fields=["model", "recipe"])
    rejected = rejected_recipe(project)
    context = {
        "project": project,
        "jobs": jobs,
        "failures": unresolved_failures(project).filter(kind__in=KINDS),
        "version_table": versions_table(project, recipes=True),
        "new_decisions": new_decisions(project),
        "decisions_for_update": decisions_for_update(project),
        "has_loan": project.loans.exclude(file="").exists(),
        "was_helped": project.versions.exclude(helpers={}).exists(),
        "recipe": recipe_in_words(recipe_of(project)),
        "pending": project.model and recipe_of(project.model) != recipe_of(project),
        "rejected": rejected,
        "rejected_making": rejected and making_of(rejected),
        "form": form,
    }
    return render_tables(request, "training/models.html", context)


def models(request: HttpRequest, project_id: int) -> HttpResponseBase:
    return _page(request, project_for_manager(request, project_id), None)


def recipe(request: HttpRequest, project_id: int) -> HttpResponseBase:
    """A refused form is shown at this address, so the page's links and reloads come here too."""
    project = project_for_manager(request, project_id)
    require_admin(request)
    form = RecipeForm(project, request.POST, editable=True) if request.method == "POST" else None
    if not (form and form.is_valid()):
        return _page(request, project, form)
    if use_recipe(project, form.recipe):
        messages.success(request, "Saved, and started training a new model.")
    elif project.model:
        messages.success(request, "Saved. The model in use is already made in this way.")
    else:
        messages.success(request, "Saved. The first model will be made in this way.")
    return redirect("models", project.pk)


@require_POST
def retrain(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    require_admin(request)
    request_job(project.pk, Job.Kind.TRAIN)
    return redirect("models", project.pk)


@require_POST
def use_version(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    require_admin(request)
    with ledger.writing(project.pk):  # so that its file is not dropped meanwhile
        version = get_object_or_404(project.versions.exclude(file=""), number=number)
        changes = recipe_of(version) != recipe_of(project)
        go_back_to(version)
    done = f"Version {number} is in use. Unchecked words are tagged again."
    made = f" Models are made of {recipe_in_words(recipe_of(version))} from now on."
    messages.success(request, done + made * changes)
    return redirect("models", project.pk)
