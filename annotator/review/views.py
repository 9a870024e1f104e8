"""The review screen, and the pieces that it loads."""

import json

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_corrector, user_of
from annotator.forms import posted
from annotator.jobs.actions import active_jobs
from annotator.review import spot_checks
from annotator.review.forms import ProposalForm, ScreenForm
from annotator.review.models import Queue
from annotator.review.payload import items_json, tag_json, threshold_json
from annotator.review.queues import Queues
from corpora import ledger, tagset
from corpora.models import Sentence, Token
from corpora.reading import by_sentence

SEARCH_RESULTS = 30
MAX_CONTEXT_SENTENCES = 30


def _queue(request: HttpRequest) -> Queue:
    name = request.GET.get("queue", Queue.REVIEW)
    if name not in Queue.values:
        raise Http404
    return Queue(name)


@never_cache
def screen(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    sizes = Queues(project).sizes()
    by_hand = sizes[Queue.HAND] and not sizes[Queue.REVIEW] and "queue" not in request.GET
    shown = Queue.HAND if by_hand else _queue(request)
    queues = [(q, sizes[q]) for q in Queue if q != Queue.HAND or sizes[q] or q == shown]
    context = {"project": project, "queue": shown, "queues": queues}
    return render(request, "review/screen.html", context)


@require_POST
def items(request: HttpRequest, project_id: int) -> JsonResponse:
    project, form = project_for_corrector(request, project_id), ScreenForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": form.errors}, status=400)
    queues = Queues(project)
    handed = queues.hand_out(form.cleaned_data["queue"], user_of(request), form.cleaned_data["tab"])
    state = threshold_json(queues.outlook) | {"sizes": queues.sizes()}
    return JsonResponse(items_json(project, handed) | state)


@require_POST
def leave(request: HttpRequest, project_id: int) -> HttpResponse:
    project, form = project_for_corrector(request, project_id), ScreenForm(request.POST)
    if form.is_valid():
        with ledger.writing(project.pk):
            project.leases.filter(person=user_of(request), tab=form.cleaned_data["tab"]).delete()
    return HttpResponse(status=204)


def empty(request: HttpRequest, project_id: int) -> HttpResponse:
    """Why there is nothing to show, and what to do next."""
    project, queue = project_for_corrector(request, project_id), _queue(request)
    queues = Queues(project)
    sizes = queues.sizes()
    skipped = queues.skipped(queue, user_of(request))
    context = {
        "project": project,
        "queue": queue,
        "outlook": queues.outlook,
        "size": sizes[queue],
        "waiting": [(other, sizes[other]) for other in Queue if other != queue and sizes[other]],
        "by_hand": sizes[Queue.HAND],
        "skipped": skipped,
        "with_others": sizes[queue] - skipped,
        "job": active_jobs(project).first(),
    }
    return render(request, "review/empty.html", context)


@require_POST
def bring_back_skipped(request: HttpRequest, project_id: int) -> HttpResponse:
    project_for_corrector(request, project_id).skips.filter(person=user_of(request)).delete()
    return HttpResponse(status=204, headers={"HX-Trigger": "more-work"})


@require_POST
def draw_spot_checks(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    with ledger.writing(project.pk):
        spot_checks.draw_round(project, user_of(request))
    return HttpResponse(status=204, headers={"HX-Trigger": "more-work"})


def context(request: HttpRequest, project_id: int, sentence_id: int, reach: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    sentence = get_object_or_404(Sentence, pk=sentence_id, document__project=project)
    tokens, at = Token.objects.filter(sentence__document=sentence.document_id), sentence.position
    reach = min(reach, MAX_CONTEXT_SENTENCES)

    def text(first: int, last: int) -> str:
        groups = by_sentence(
            tokens.filter(sentence__position__range=(first, last)), "form", "space_after"
        )
        return "".join(form + " " * space for rows in groups for form, space, _ in rows)

    around = {
        "before": text(at - reach, at - 1),
        "sentence": text(at, at).strip(),
        "after": text(at + 1, at + reach),
    }
    return render(request, "review/context.html", around)


def search_tags(request: HttpRequest, project_id: int) -> HttpResponse:
    query = request.GET.get("q", "")[:300]
    found = tagset.search(tagset.assignable(project_for_corrector(request, project_id)), query)
    context = {
        "query": query,
        "tags": [json.dumps(tag_json(tag)) for tag in found[:SEARCH_RESULTS]],
        "more": len(found[SEARCH_RESULTS:]),
    }
    return render(request, "review/tags.html", context)


def propose_tag(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    columns = tagset.columns_in_use(project) or project.tag_columns
    form = ProposalForm(columns, posted(request))
    if form.is_valid():
        tag = tagset.propose(project, form.cleaned_data, user_of(request).pk)
        if tag.status in tagset.IN_USE:
            event = json.dumps({"tag-proposed": tag_json(tag)})
            return HttpResponse(status=204, headers={"HX-Trigger": event})
        form.add_error(None, "A manager has rejected this tag.")
    return render(request, "review/propose.html", {"project": project, "form": form})
