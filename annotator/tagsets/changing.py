"""The pages that change the tagset: a form, then its preview, then the act."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import project_for_manager, user_of
from annotator.forms import posted
from annotator.tagsets import forms
from annotator.tagsets.actions import change_tagset, check_timing, last_change
from annotator.tagsets.plans import Kind
from annotator.tagsets.previews import preview
from annotator.tagsets.tasks import ANSWERS_TO_LEARN_FROM
from corpora.models import Project
from corpora.refusal import Refused
from corpora.tagset import columns_in_use

FORMS: dict[Kind, type[forms.TagForm]] = {
    Kind.RENAME: forms.RenameForm,
    Kind.MERGE: forms.MergeForm,
    Kind.SPLIT: forms.SplitForm,
    Kind.RETIRE: forms.RetireForm,
    Kind.RESTORE: forms.RestoreForm,
}
# These have nothing to fill in, and open on their preview.
WITHOUT_FIELDS = (Kind.RETIRE, Kind.RESTORE)


def _page(
    request: HttpRequest, project: Project, form: forms.ChangeForm, kind: Kind, **context: Any
) -> HttpResponse:
    if form.is_valid():
        try:
            seen = last_change(project)
            if "apply" in request.POST and form.cleaned_data["seen"] == seen:
                change = change_tagset(project, user_of(request), form.plan, seen)
                messages.success(request, f"{change.summary}.")
                return redirect("tagset", project.pk)
            plan = form.plan()
            check_timing(plan)
            context["preview"], context["outdated"] = preview(plan), "apply" in request.POST
            context["previewed"] = form.previewed() | {"seen": seen}
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context |= {"project": project, "form": form, "kind": kind, "answers": ANSWERS_TO_LEARN_FROM}
    return render(request, f"tagsets/{kind}.html", context)


def add_tag(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    return _page(request, project, forms.AddForm(posted(request), project), Kind.ADD)


def load_tags(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    form = forms.LoadForm(posted(request), request.FILES or None, project)
    offer = "UPOS" in project.tag_columns and columns_in_use(project) in ([], ["UPOS"])
    return _page(request, project, form, Kind.LOAD, offer_universal=offer)


def change_tag(request: HttpRequest, project_id: int, tag_id: int, kind: Kind) -> HttpResponse:
    project = project_for_manager(request, project_id)
    tag = get_object_or_404(project.tags, pk=tag_id)
    form = FORMS[kind](request.POST if kind in WITHOUT_FIELDS else posted(request), tag)
    return _page(request, project, form, kind, tag=tag)
