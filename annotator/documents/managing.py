"""The pages that change and delete documents, one or many at a time."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.audits.status import check_deleting
from annotator.documents import actions
from annotator.documents.forms import (
    AssignForm,
    DetailsForm,
    metadata_rows,
    selected_documents,
    typed_metadata,
)
from annotator.documents.metadata import USUAL_KEYS
from annotator.documents.stakes import stakes
from annotator.forms import posted
from corpora.models import Project
from corpora.projects import visible_documents
from corpora.refusal import Refused

NONE_TICKED = "Tick one or more documents first."


def _back_to_list(request: HttpRequest, project: Project) -> HttpResponse:
    """To the search and the page that the form was sent from."""
    return redirect(f"{reverse('documents', args=[project.pk])}?{request.GET.urlencode()}")


def _counted(ids: list[int]) -> str:
    return f"{len(ids):,} document{pluralize(len(ids))}"


def _assign(request: HttpRequest, project: Project, ids: list[int]) -> str:
    form = AssignForm(project, request.POST)
    if not form.is_valid():
        raise ValidationError("That person is not a member of this project.")
    actions.assign(project, ids, person := form.cleaned_data["person"])
    return f"Assigned {_counted(ids)} to {person or 'nobody'}."


def _describe(request: HttpRequest, project: Project, ids: list[int]) -> str:
    if not (changes := typed_metadata(request.POST)):
        raise ValidationError("Type the key to set, such as genre.")
    actions.set_metadata(project, ids, changes)
    return f"Changed {', '.join(changes)} in {_counted(ids)}."


@require_POST
def change(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    act = _assign if "assign" in request.POST else _describe
    try:
        if not (ids := selected_documents(project, request.POST)):
            raise ValidationError(NONE_TICKED)
        messages.success(request, act(request, project, ids))
    except ValidationError as error:
        messages.error(request, error.message)
    return _back_to_list(request, project)


def details(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    document = get_object_or_404(visible_documents(project.pk), pk=document_id)
    initial = {"name": document.name, "person": document.assignee_id}
    form = DetailsForm(project, posted(request), initial=initial)
    rows = list((dict.fromkeys(USUAL_KEYS, "") | document.metadata).items())
    if form.is_bound:
        rows = metadata_rows(request.POST)
        try:
            metadata = typed_metadata(request.POST, document.metadata.items())
        except ValidationError as error:
            form.add_error(None, error)
    if form.is_valid():
        actions.edit(document, form.cleaned_data["name"], form.cleaned_data["person"], metadata)
        messages.success(request, "Saved.")
        return _back_to_list(request, project)
    context = {"project": project, "document": document, "form": form, "rows": rows}
    return render(request, "documents/details.html", context)


def delete(request: HttpRequest, project_id: int) -> HttpResponse:
    project, data = project_for_manager(request, project_id), posted(request) or request.GET
    if not (ids := selected_documents(project, data)):
        messages.error(request, NONE_TICKED)
        return redirect("documents", project.pk)
    try:
        check_deleting(project)
        lost, seen = stakes(project, ids), request.POST.get("seen")
        # Work that was done since the question was asked is never deleted unseen.
        if seen == str(lost.work):
            actions.delete_documents(project, ids)
            messages.success(request, f"Deleted {_counted(ids)}.")
            return redirect("documents", project.pk)
    except Refused as refusal:
        messages.error(request, f"Nothing was deleted. {refusal}")
        return redirect("documents", project.pk)
    context = {"project": project, "ids": ids, "lost": lost, "asked_again": seen is not None}
    return render(request, "documents/delete.html", context)
