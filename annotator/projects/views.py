from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import (
    manages,
    project_for_corrector,
    project_for_manager,
    user_of,
    visible_projects,
)
from annotator.forms import posted
from annotator.projects.actions import start_project
from annotator.projects.forms import NewProjectForm, SettingsForm
from annotator.review.outlook import outlook
from corpora.models import Project


def projects(request: HttpRequest) -> HttpResponse:
    rows = [(p, outlook(p)) for p in visible_projects(user_of(request)).order_by("name")]
    return render(request, "projects/projects.html", {"rows": rows})


def new_project(request: HttpRequest) -> HttpResponse:
    if not user_of(request).may_create_projects:
        raise PermissionDenied("An admin can allow you to create projects.")
    form = NewProjectForm(posted(request), instance=Project())
    if form.is_valid():
        return redirect("documents", start_project(form.save(commit=False), user_of(request)).pk)
    return render(request, "projects/new.html", {"form": form})


def home(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    return redirect("dashboard" if manages(user_of(request), project) else "review", project.pk)


def settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    form = SettingsForm(posted(request), instance=Project.objects.get(pk=project.pk))
    if form.is_valid():
        # A full save could undo a promotion that happened during this request.
        form.instance.save(update_fields=form.Meta.fields)
        messages.success(request, "Saved.")
        return redirect("settings", project.pk)
    return render(request, "projects/settings.html", {"project": project, "form": form})
