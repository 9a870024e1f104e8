"""Listing, starting and running campaigns."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import (
    Role,
    project_for_corrector,
    project_for_manager,
    project_for_member,
    role_in,
    user_of,
)
from annotator.accounts.models import User
from annotator.campaigns import practice, progress, record, work
from annotator.campaigns.forms import CampaignForm, SelectionForm
from annotator.campaigns.models import Campaign, Practice
from annotator.campaigns.selection import Text
from annotator.campaigns.starting import Draft
from annotator.forms import posted
from annotator.tables import Column, Table, render_tables
from corpora import ledger
from corpora.models import Token

PREVIEWED, CONTEXT_WORDS = 8, 6


class Row(NamedTuple):
    progress: progress.Progress
    needs_practice: bool


def campaigns(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project, person = project_for_member(request, project_id), user_of(request)
    own, text = work.campaigns_of(project, person).order_by("pk"), Text(project, wait=False)
    role = role_in(person, project)
    is_manager = role == Role.MANAGER

    def page(campaign: Campaign) -> str | None:
        return reverse("campaign", args=[project_id, campaign.pk]) if is_manager else None

    columns = [
        Column("Campaign", "progress.campaign.name", link=lambda row: page(row.progress.campaign)),
        Column("Words left", "progress.left", "number"),
        Column("Done", "progress.share", "progress"),
    ]
    if is_manager:
        columns.insert(1, Column("People", lambda row: _names(row.progress.campaign)))
    members = Prefetch("people", User.objects.filter(memberships__project=project))
    rows = [
        Row(
            progress.progress_of(text, each),
            role == Role.MINI and work.needs_practice(each, person),
        )
        for each in own.filter(open=True).prefetch_related(members)
    ]
    past = [Column("Campaign", "name", link=page), Column("Started", "created", "time")]
    context = {
        "project": project,
        "is_manager": is_manager,
        "is_behind": text.copy.behind,
        "is_mini": role == Role.MINI,
        "open": Table("open", "Open", columns, rows, rows_a_page=50, actions="campaigns/next.html"),
        "closed": Table("closed", "Closed", past, own.filter(open=False).reverse()),
    }
    return render_tables(request, "campaigns/campaigns.html", context)


def _members(campaign: Campaign) -> QuerySet[User]:
    return campaign.people.filter(memberships__project=campaign.project_id)


def _names(campaign: Campaign) -> str:
    """Of a campaign whose members are prefetched."""
    return ", ".join(sorted(person.username for person in campaign.people.all())) or "nobody yet"


def _started(request: HttpRequest, draft: Draft, name: str) -> HttpResponse:
    campaign, is_new = draft.start(name)
    if not is_new:
        messages.info(request, "This campaign has those words already.")
    return redirect("campaign", campaign.project_id, campaign.pk)


def new(request: HttpRequest, project_id: int, *, start: bool = False) -> HttpResponseBase:
    """An address can fill in the form. If a campaign cannot `start`, the form says why."""
    text = Text(project_for_manager(request, project_id), wait=start)
    data = (request.POST if request.method == "POST" else request.GET).dict()
    form = SelectionForm(text, data)
    context: dict[str, Any] = {"project": text.project, "form": form, "is_behind": text.copy.behind}
    if form.is_valid() and (draft := form.draft):
        if start:
            return _started(request, draft, form.cleaned_data["name"])
        tags = [text.tagset.short(pk) for pk in draft.tags]
        first = Token.objects.filter(pk__in=draft.doubtful_ids[:PREVIEWED]).order_by("-tag_doubt")
        lines = practice.in_context(list(first.select_related("tag")), CONTEXT_WORDS)
        context |= {"draft": draft, "tags": tags, "lines": lines}
    return render(request, "campaigns/new.html", context)


def _score(round_: Practice | None) -> str:
    return f"{round_.right} of {round_.answered}" if round_ else "not yet"


def _people(campaign: Campaign, found: progress.Outcome) -> Table:
    ids = {*_members(campaign).values_list("pk", flat=True), *found.decided}
    rounds = list(practice.scores(campaign))
    first, last = ({r.person_id: r for r in order} for order in (reversed(rounds), rounds))
    columns = [
        Column("Person", "username"),
        Column("First practice", lambda person: _score(first.get(person.pk))),
        Column("Latest practice", lambda person: _score(last.get(person.pk))),
        Column("Decided", lambda person: found.decided[person.pk], "number"),
        Column("Tags corrected", lambda person: found.corrected[person.pk], "number"),
    ]
    columns = [columns[0], *columns[3:]] if campaign.is_sample else columns
    people = User.objects.filter(pk__in=ids).order_by("username")
    return Table("people", "People", columns, people, "Nobody yet. Tick people under Settings.")


def campaign(request: HttpRequest, project_id: int, campaign_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    campaign = get_object_or_404(project.campaigns, pk=campaign_id)
    text = Text(project, wait=False)
    form = CampaignForm(text, campaign, posted(request))
    if form.is_valid():
        with ledger.writing(project_id):
            form.save()
        messages.success(request, "Saved.")
        return redirect("campaign", project_id, campaign_id)
    found, short = progress.outcome(campaign, text.tagset), text.tagset.short
    columns = [
        Column("Given", lambda row: short(row[0][0]), "tag"),
        Column("Corrected to", lambda row: short(row[0][1]), "tag"),
        Column("Tokens", lambda row: row[1], "number"),
    ]
    context = {
        "project": project,
        "campaign": campaign,
        "form": form,
        "progress": progress.progress_of(text, campaign),
        "outcome": found,
        "is_behind": text.copy.behind,
        "targets": [short(pk) for pk in text.selection_of(campaign).tags],
        "examples": len(practice.examples(campaign, user_of(request))),
        "is_unused": not campaign.handed.exists(),
        "people": _people(campaign, found),
        "changes": Table("corrections", "Corrections", columns, found.changes.most_common()),
    }
    return render_tables(request, "campaigns/campaign.html", context)


@require_POST
def close(request: HttpRequest, project_id: int, campaign_id: int) -> HttpResponse:
    """Or reopen it. One that nobody has worked in can be removed."""
    own = project_for_manager(request, project_id).campaigns
    campaign = get_object_or_404(own, pk=campaign_id)
    with ledger.writing(project_id):
        if "remove" in request.POST and not campaign.handed.exists():
            campaign.delete()
            messages.success(request, f"Removed {campaign.name}.")
            return redirect("campaigns", project_id)
        own.filter(pk=campaign_id).update(open="reopen" in request.POST)
    return redirect("campaign", project_id, campaign_id)


def checked(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_corrector(request, project_id)
    text = Text(project, wait=False)
    found = record.record_of(text)
    columns = [
        Column("Tokens", "tokens", "number"),
        Column("Unchecked", "unchecked", "number"),
        Column("Checked throughout", lambda entry: "no" if entry.unchecked else "yes"),
        Column("Campaign", "campaigns"),
    ]
    empty = "None yet. A campaign on one lists it here."
    tags, words = [Column("Tag", "name", "tag"), *columns], [Column("Word", "name"), *columns]
    context = {
        "project": project,
        "is_behind": text.copy.behind,
        "tags": Table("checked-tags", "Tags", tags, found.tags, empty),
        "words": Table("checked-words", "Words", words, found.words, empty),
    }
    return render_tables(request, "campaigns/record.html", context)


def practise(request: HttpRequest, project_id: int, campaign_id: int) -> HttpResponse:
    project, person = project_for_member(request, project_id), user_of(request)
    campaign = get_object_or_404(work.campaigns_of(project, person), pk=campaign_id)
    context: dict[str, Any] = {"project": project, "campaign": campaign}
    if "begin" in request.POST:
        practice.start(campaign, person)
    round_ = practice.under_way(campaign, person)
    if round_ and (example := practice.next_example(round_)):
        context |= {"round": round_, "example": example, "number": round_.answered + 1}
        context["total"] = round_.answered + len(round_.to_do)
        answers = {str(pk): pk for pk in (practice.NONE_OF_THESE, *(t.pk for t in example.options))}
        given = answers.get(request.POST.get("tag", ""))
        if given is not None and request.POST.get("token") == str(example.token.pk):
            practice.record(round_, example, given)
            return render(request, "campaigns/practice.html", context | {"given": given})
    else:
        context["score"] = practice.scores(campaign).filter(person=person).last()
        context["examples"] = len(practice.examples(campaign, person))
    if request.method == "POST":
        return redirect("campaign-practice", project_id, campaign_id)
    return render(request, "campaigns/practice.html", context)
