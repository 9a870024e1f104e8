"""The page on second opinions, agreement, and each person's speed and accuracy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from annotator.accounts.access import full_editors, project_for_manager
from annotator.accounts.models import User
from annotator.dashboard import backlog, work
from annotator.dashboard.people import people_of
from annotator.forms import posted
from annotator.opinions import agreement
from annotator.opinions.agreement import Agreement, Case, TagAgreement
from annotator.review.forms import PercentField
from annotator.tables import Column, Table, render_tables
from corpora.models import Project, Tag

CONFUSIONS_SHOWN, NAMES_SHOWN = 3, 5
NO_OPINIONS = "This starts with the first second opinion."
PEOPLE = (
    Column("Person", "name"),
    Column("Decisions", "decisions", "number"),
    Column("Changed", "changed", "number"),
    Column("Judgements", "judgements", "number"),
    Column("An hour", "per_hour", "number"),
    Column("Compared", "record.tested", "number"),
    Column("Unsettled", "record.unsettled", "number"),
    Column("Stood", "record.share", "accuracy"),
    Column("From", "record.low", "accuracy"),
    Column("To", "record.high", "share"),
)
_LEMMA = (
    Column("With lemmas", "found.lemma.cases", "number"),
    Column("Lemmas agree", "found.lemma.observed", "accuracy"),
    Column("Lemma kappa", "found.lemma.kappa", "decimal"),
)


class ShareForm(forms.Form):
    share = PercentField(min_value=0, max_value=100, widget=forms.NumberInput({"step": "any"}))


class Row(NamedTuple):
    about: Any
    found: Agreement | TagAgreement


def _scores(cases: Sequence[Case], agree: str) -> list[Column]:
    return [
        Column("Cases", "found.tag.cases", "number"),
        Column(agree, "found.tag.observed", "accuracy"),
        Column("Tag kappa", "found.tag.kappa", "decimal"),
        *(_LEMMA if any(case.first_lemma for case in cases) else ()),
    ]


def _most_disagreements_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda r: round(r.found.tag.cases * ((r.found.tag.observed or 0) - 1)))


def _pairs(cases: Sequence[Case]) -> Table:
    pairs = agreement.by_pair(cases)
    users = User.objects.filter(pk__in={pk for pair in pairs for pk in pair})
    names = dict(users.values_list("pk", "username"))
    rows = [Row(" and ".join(sorted(names[pk] for pk in p)), found) for p, found in pairs.items()]
    everyone = [Row("Everyone", agreement.overall(cases))] if cases else []
    return Table(
        "agreement-by-pair",
        "Agreement by pair",
        [Column("People", "about"), *_scores(cases, "Tags agree")],
        everyone + _most_disagreements_first(rows),
        empty=NO_OPINIONS,
        help="Kappa is Cohen’s: 1 is full agreement, and 0 what chance would give. "
        + agreement.CAVEAT,
        rows_a_page=11,
    )


def _tags(project: Project, cases: Sequence[Case]) -> Table:
    by_tag = agreement.by_tag(cases)
    tags = Tag.objects.only("value").in_bulk(by_tag)

    def confused_with(row: Any) -> str:
        most = row.found.confused_with.most_common(CONFUSIONS_SHOWN)
        return " · ".join(f"{tags[pk].label} ({count})" for pk, count in most)

    columns = [
        Column(
            "Tag", "about.label", "tag", lambda r: reverse("tag", args=[project.pk, r.about.pk])
        ),
        *_scores(cases, "Both chose it"),
        Column("Confused with", confused_with, "tag"),
    ]
    return Table(
        "agreement-by-tag",
        "Agreement by tag",
        columns,
        _most_disagreements_first([Row(tags[pk], found) for pk, found in by_tag.items()]),
        empty=NO_OPINIONS,
        help="A tag’s cases are those in which either person chose it, and its kappa sets it "
        "against all other tags. Those with most disagreements come first: a line in the tag’s "
        "guideline may settle them.",
        rows_a_page=10,
    )


def _who(row: backlog.Backlog) -> str:
    if len(row.takers) > NAMES_SHOWN:
        return f"{len(row.takers)} people"
    return ", ".join(row.takers) or "Nobody in this project"


def _waiting(project: Project) -> Table:
    columns = [
        Column("Queue", "label", link=lambda row: backlog.address(project.pk, row.queue)),
        Column("Waiting", "size", "number"),
        Column("Who can do it", _who),
    ]
    return Table("waiting", "Waiting", columns, backlog.backlogs(project))


def _people(project: Project) -> Table:
    return Table(
        "people",
        "Speed and accuracy",
        PEOPLE,
        people_of(project, work.hours(project)),
        empty="Nobody has decided anything yet.",
        help="Of a person’s analyses that were compared with another’s, as first or second "
        "opinion, those stood that were agreed or upheld. A disagreement is unsettled until "
        "someone else has ruled on it, and has not stood so far. From and To are a 95% interval "
        "that allows for any rulings to come. People who get harder words will score lower.",
    )


def team(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    form = ShareForm(posted(request), initial={"share": f"{project.second_opinion_share * 100:g}"})
    if form.is_valid():
        project.second_opinion_share = form.cleaned_data["share"]
        project.save(update_fields=["second_opinion_share"])
        messages.success(request, "Saved. It applies to decisions from now on.")
        return redirect("team", project.pk)
    cases = agreement.cases_of(project)
    context = {
        "project": project,
        "form": form,
        "editors": full_editors(project).count(),
        "waiting": _waiting(project),
        "people": _people(project),
        "pairs": _pairs(cases),
        "tags": _tags(project, cases),
    }
    return render_tables(request, "dashboard/team.html", context)
