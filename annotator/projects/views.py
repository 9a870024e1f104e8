from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotator.accounts.access import (
    manages,
    project_for_manager,
    project_for_member,
    user_of,
)
from annotator.forms import posted
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.projects import overview
from annotator.projects.actions import start_project
from annotator.projects.forms import NewProjectForm, SettingsForm
from annotator.tables import render_tables
from corpora import ledger
from corpora.models import Project
from taggers.encoder import DEFAULT_ENCODER


def projects(request: HttpRequest) -> HttpResponseBase:
    return render_tables(request, "projects/projects.html", overview.tables(user_of(request)))


def new_project(request: HttpRequest) -> HttpResponse:
    if not user_of(request).may_create_projects:
        raise PermissionDenied("An admin can allow you to create projects.")
    form = NewProjectForm(posted(request), instance=Project())
    if form.is_valid():
        return redirect("start", start_project(form.save(commit=False), user_of(request)).pk)
    return render(request, "projects/new.html", {"form": form})


def home(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_member(request, project_id)
    if not manages(user_of(request), project):
        return redirect("review", project.pk)
    tally = ledger.totals(project.pk)
    under_way = tally.unchecked or (project.model_id and tally.decided)
    return redirect("dashboard" if under_way else "start", project.pk)


def settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    form = SettingsForm(posted(request), instance=Project.objects.get(pk=project.pk))
    # An encoder is downloaded to the server, or read from its folders.
    form.fields["encoder"].disabled = not user_of(request).is_admin
    if form.is_valid():
        # A full save could undo a promotion that happened during this request.
        form.instance.save(update_fields=form.Meta.fields)
        trainable = project.model_id or project.uploads.filter(gold=True).exists()
        retrain = "encoder" in form.changed_data and trainable
        if retrain:
            request_job(project.pk, Job.Kind.TRAIN)
        messages.success(
            request, "Saved, and started training a new model." if retrain else "Saved."
        )
        return redirect("settings", project.pk)
    context = {"project": project, "form": form, "default_encoder": DEFAULT_ENCODER}
    return render(request, "projects/settings.html", context)
