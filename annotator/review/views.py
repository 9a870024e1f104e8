"""The review screen, and the pieces that it loads."""

import json
import re

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_corrector, project_for_member, user_of
from annotator.campaigns import work
from annotator.forms import posted
from annotator.jobs.actions import active_jobs
from annotator.review import spot_checks
from annotator.review.desk import Desk
from annotator.review.forms import QUEUE, ProposalForm, ScreenForm
from annotator.review.models import Queue
from annotator.review.payload import items_json, tag_json, threshold_json
from annotator.review.questions import masked
from annotator.review.seats import Seat
from annotator.training.schedule import FIRST_WORDS
from corpora import ledger, tagset
from corpora.models import Sentence, Token
from corpora.reading import by_sentence

SEARCH_RESULTS = 30
MAX_CONTEXT_SENTENCES = 30


def _seat(request: HttpRequest, project_id: int) -> Seat:
    project = project_for_member(request, project_id)
    queue = request.GET.get("queue", Queue.REVIEW.value)
    if not re.fullmatch(QUEUE, queue):
        raise Http404
    return Seat(project, user_of(request), queue)


def _listed(seat: Seat, sizes: dict[str, int], shown: str) -> list[tuple[str, str, int]]:
    """The name, label and size of each queue to offer."""
    usual = [Queue.REVIEW, Queue.FINDINGS, Queue.SPOT]
    flags, other = (Queue.DISPUTES, Queue.FLAGS) if seat.adjudicates else (Queue.FLAGS, None)
    queues = [
        (queue.value, queue.label, sizes[queue])
        for queue in Queue
        if queue in sizes and (queue in (*usual, flags, shown) or (sizes[queue] and queue != other))
    ]
    return queues + ([(shown, seat.campaign.name, sizes[shown])] if seat.campaign else [])


@never_cache
def screen(request: HttpRequest, project_id: int) -> HttpResponse:
    seat = _seat(request, project_id)
    if seat.is_mini and seat.campaign is None:
        return redirect("campaigns", project_id)
    seat.check_open()
    if seat.campaign and work.needs_practice(seat.campaign, seat.person):
        return redirect("campaign-practice", project_id, seat.campaign.pk)
    sizes = Desk(seat).sizes()
    by_hand = "queue" not in request.GET and sizes[Queue.HAND] and not sizes[Queue.REVIEW]
    shown = Queue.HAND.value if by_hand else seat.queue
    context = {"project": seat.project, "seat": seat, "queue": shown, "first_words": FIRST_WORDS}
    return render(request, "review/screen.html", context | {"queues": _listed(seat, sizes, shown)})


@require_POST
def items(request: HttpRequest, project_id: int) -> JsonResponse:
    project, form = project_for_member(request, project_id), ScreenForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": form.errors}, status=400)
    seat = Seat(project, user_of(request), form.cleaned_data["queue"])
    try:
        seat.check_open()
    except PermissionDenied as refusal:  # The page would take a 403 for being signed out.
        raise Http404 from refusal
    desk = Desk(seat)
    handed = desk.hand_out(form.cleaned_data["tab"])
    state = threshold_json(project, desk.outlook) | {"sizes": desk.sizes()}
    if seat.tags is not None:
        state["allowed"] = [tag_json(tag) for tag in seat.tags]
    return JsonResponse(masked(seat, handed, items_json(project, handed)) | state)


@require_POST
def leave(request: HttpRequest, project_id: int) -> HttpResponse:
    project, form = project_for_member(request, project_id), ScreenForm(request.POST)
    if form.is_valid():
        with ledger.writing(project.pk):
            project.leases.filter(person=user_of(request), tab=form.cleaned_data["tab"]).delete()
    return HttpResponse(status=204)


def empty(request: HttpRequest, project_id: int) -> HttpResponse:
    """Why there is nothing to show, and what to do next."""
    seat = _seat(request, project_id)
    seat.check_open()
    desk, project, queue = Desk(seat), seat.project, seat.queue
    sizes, skipped = desk.sizes(), desk.skipped()
    context = {
        "project": project,
        "seat": seat,
        "queue": queue,
        "label": dict(Queue.choices).get(queue),
        "outlook": desk.outlook,
        "size": sizes[queue],
        "waiting": [row for row in _listed(seat, sizes, queue) if row[0] != queue and row[2]],
        "by_hand": sizes.get(Queue.HAND),
        "skipped": skipped,
        "with_others": sizes[queue] - skipped,
        "job": active_jobs(project).first(),
    }
    return render(request, "review/empty.html", context)


@require_POST
def bring_back_skipped(request: HttpRequest, project_id: int) -> HttpResponse:
    project_for_member(request, project_id).skips.filter(person=user_of(request)).delete()
    return HttpResponse(status=204, headers={"HX-Trigger": "more-work"})


@require_POST
def draw_spot_checks(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    spot_checks.draw_round(project, user_of(request))
    return HttpResponse(status=204, headers={"HX-Trigger": "more-work"})


def context(request: HttpRequest, project_id: int, sentence_id: int, reach: int) -> HttpResponse:
    project = project_for_member(request, project_id)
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
    seat, query = _seat(request, project_id), request.GET.get("q", "")[:300]
    found = tagset.search(
        tagset.assignable(seat.project) if seat.tags is None else seat.tags, query
    )
    context = {
        "seat": seat,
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
