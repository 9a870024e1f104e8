"""The tagset page: describing tags, and deciding on proposals."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, user_of
from annotator.projects.actions import accept_tag, reject_tag
from annotator.projects.forms import DescriptionForm
from corpora.glossary import describe
from corpora.models import Tag
from corpora.tagset import assignable, search

TAGS_A_PAGE = 50


def tagset(request: HttpRequest, project_id: int) -> HttpResponse:
    project, query = project_for_manager(request, project_id), request.GET.get("q", "")[:300]
    tags = [tag for tag in assignable(project) if tag.status == Tag.Status.ACCEPTED]
    rows = [(tag, describe(tag.value)) for tag in (search(tags, query) if query else tags)]
    proposals = project.tags.filter(status__in=[Tag.Status.PROPOSED, Tag.Status.REJECTED])
    context = {
        "project": project,
        "query": query,
        "size": len(tags),
        "rows": Paginator(rows, TAGS_A_PAGE).get_page(request.GET.get("page")),
        "proposals": proposals.select_related("proposed_by").order_by("status", "pk"),
    }
    return render(request, "tagsets/tagset.html", context)


@require_POST
def describe_tag(request: HttpRequest, project_id: int, tag_id: int) -> HttpResponse:
    tag = get_object_or_404(project_for_manager(request, project_id).tags, pk=tag_id)
    form = DescriptionForm(request.POST, instance=tag)
    if not form.is_valid():
        return HttpResponse("Not saved: use at most 300 characters.")
    tag.save(update_fields=["description"])
    return HttpResponse("Saved")


@require_POST
def judge_proposal(request: HttpRequest, project_id: int, tag_id: int) -> HttpResponse:
    tag = get_object_or_404(project_for_manager(request, project_id).tags, pk=tag_id)
    if "accept" in request.POST:
        accept_tag(tag)
        messages.success(request, f"Accepted {tag.label}. The next model will learn it.")
    else:
        flagged = reject_tag(tag, user_of(request))
        messages.success(
            request, f"Rejected {tag.label}. Tokens flagged for a new decision: {flagged}."
        )
    return redirect("tagset", project_id)
