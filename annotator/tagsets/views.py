"""Reading the tagset, describing tags, and deciding on proposals."""

from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_corrector, project_for_manager, user_of
from annotator.downloads import attachment
from annotator.forms import typed
from annotator.jobs.actions import active_jobs
from annotator.jobs.models import Job
from annotator.tagsets.actions import accept_tag, reject_tag
from annotator.tagsets.forms import DescriptionForm
from corpora import tag_counts, tag_tables
from corpora.formats.base import TAG_COLUMNS
from corpora.formats.tables import csv_pieces, xlsx_bytes
from corpora.glossary import describe
from corpora.models import Project, Tag
from corpora.search import literal
from corpora.tagset import assignable, search
from taggers import tags

TAGS_A_PAGE = 50
CHANGES_A_PAGE = 10
LONGEST_QUERY = 300


class Listed(NamedTuple):
    tag: Tag
    default: str  # the description while nobody has given one


def _search_address(tag: Tag) -> str:
    pairs = zip(TAG_COLUMNS, tags.fields(tag.value), strict=True)
    columns = [f"{name.lower()}={literal(v)}" for name, v in pairs if v not in ("", tags.NOTHING)]
    # `tag` alone would also find the fuller tags that share a column with this one.
    query = f"[tag={literal(tag.label)}]" if len(columns) > 1 else f"[{''.join(columns)}]"
    return reverse("search", args=[tag.project_id], query={"q": query})


def _in_use(project: Project) -> list[Tag]:
    return [tag for tag in assignable(project) if tag.status == Tag.Status.ACCEPTED]


def _listed(request: HttpRequest, project: Project, found: list[Tag]) -> Page[Tag]:
    if query := typed(request, "q")[:LONGEST_QUERY]:
        found = search(found, query)
    if request.GET.get("order") == "count":
        uses = tag_counts.uses(project, wait=False)
        found = sorted(found, key=lambda tag: -uses[tag.pk].total)
    return Paginator(found, TAGS_A_PAGE).get_page(request.GET.get("page"))


def _out_of_use(project: Project, in_use: list[Tag]) -> dict[str, list[Tag]]:
    others = project.tags.exclude(status__in=[Tag.Status.REPLACED, Tag.Status.IMPORTING])
    whole, groups = set(in_use), dict[str, list[Tag]]()
    for tag in others.select_related("proposed_by").order_by("value"):
        if tag not in whole:
            group = "partial" if tag.status == Tag.Status.ACCEPTED else tag.status
            groups.setdefault(group, []).append(tag)
    return groups


def tagset(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    in_use, changes = _in_use(project), project.tag_changes.select_related("person")
    page, others = _listed(request, project, in_use), _out_of_use(project, in_use)
    shown = ",".join(str(tag.pk) for tag in page)
    context = {
        "project": project,
        "query": typed(request, "q")[:LONGEST_QUERY],
        "size": len(in_use),
        "page": page,
        "by_count": request.GET.get("order") == "count",
        "counts_address": f"{reverse('tag-counts', args=[project.pk])}?tags={shown}",
        "rows": [Listed(tag, describe(tag.value)) for tag in page],
        "others": others,
        "proposals": others.get("proposed", []) + others.get("rejected", []),
        "log": Paginator(changes.order_by("-pk"), CHANGES_A_PAGE).get_page(request.GET.get("log")),
        "unfinished": changes.filter(finished=None).order_by("pk").first(),
        "jobs": active_jobs(project).filter(kind=Job.Kind.TAGSET),
        "last_job": project.jobs.filter(kind=Job.Kind.TAGSET).order_by("pk").last(),
    }
    return render(request, "tagsets/tagset.html", context)


def counts(request: HttpRequest, project_id: int) -> HttpResponse:
    """Apart from the page, which need not wait for the search copy."""
    project = project_for_corrector(request, project_id)
    asked, uses = set(request.GET.get("tags", "").split(",")), tag_counts.uses(project, wait=False)
    shown = [tag for tag in project.tags.only("project", "value") if str(tag.pk) in asked]
    rows = [(tag, uses[tag.pk].total, _search_address(tag)) for tag in shown]
    return render(request, "tagsets/counts.html", {"rows": rows})


def _tag_page(
    request: HttpRequest, project: Project, tag: Tag, form: DescriptionForm
) -> HttpResponse:
    context = {
        "project": project,
        "tag": tag,
        "form": form,
        "default": describe(tag.value),
        "whole": tag in _in_use(project),
        "use": tag_counts.use_of(project, [tag.pk], wait=False),
        "examples": tag_counts.examples(project, [tag.pk]),
        "search_address": _search_address(tag),
        "old_names": tag.predecessors.order_by("pk"),
    }
    return render(request, "tagsets/tag.html", context)


def show_tag(request: HttpRequest, project_id: int, tag_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    tag = get_object_or_404(project.tags.exclude(status=Tag.Status.IMPORTING), pk=tag_id)
    if tag.successor_id:
        return redirect("tag", project.pk, tag.successor_id)
    written = {"description": tag.description, "guideline": tag.guideline}
    return _tag_page(request, project, tag, DescriptionForm(initial=written))


@require_POST
def describe_tag(request: HttpRequest, project_id: int, tag_id: int) -> HttpResponse:
    """The list sends a description alone, and the tag's own page a guideline with it."""
    project = project_for_manager(request, project_id)
    tag, form = get_object_or_404(project.tags, pk=tag_id), DescriptionForm(request.POST)
    from_list = "guideline" not in request.POST
    if not form.is_valid():
        refusal = HttpResponse("Not saved: use one line of at most 300 characters.")
        return refusal if from_list else _tag_page(request, project, tag, form)
    given = {name: value for name, value in form.cleaned_data.items() if name in request.POST}
    project.tags.filter(pk=tag.successor_id or tag.pk).update(**given)
    if from_list:
        return HttpResponse("Saved")
    messages.success(request, "Saved.")
    return redirect("tag", project.pk, tag.pk)


@require_POST
def judge_proposal(request: HttpRequest, project_id: int, tag_id: int) -> HttpResponse:
    tag = get_object_or_404(project_for_manager(request, project_id).tags, pk=tag_id)
    if "accept" in request.POST and accept_tag(tag, user_of(request)):
        messages.success(request, f"Accepted {tag.label}. The next model will learn it.")
    elif "accept" not in request.POST and (flags := reject_tag(tag, user_of(request))) is not None:
        messages.success(
            request, f"Rejected {tag.label}. Words flagged for a new decision: {flags}."
        )
    else:
        messages.error(request, f"{tag.label} is no longer a proposal.")
    return redirect("tagset", project_id)


def export(request: HttpRequest, project_id: int) -> StreamingHttpResponse:
    project = project_for_corrector(request, project_id)
    uses, in_use = tag_counts.uses(project), _in_use(project)
    rows = [tag_tables.Row(tag.value, tag.description, tag.guideline) for tag in in_use]
    totals = ["Words", *(str(uses[tag.pk].total) for tag in in_use)]
    table = [[*row, total] for row, total in zip(tag_tables.table(rows), totals, strict=True)]
    if request.GET.get("format") == "csv":
        return attachment(f"{project.name} tagset.csv", csv_pieces(table))
    return attachment(f"{project.name} tagset.xlsx", [xlsx_bytes(table)])
