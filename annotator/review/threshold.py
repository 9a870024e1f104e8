"""The page on which a manager previews and sets the threshold."""

from copy import copy

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import project_for_manager
from annotator.charts import Chart, Point, line_chart
from annotator.forms import posted
from annotator.middleware import from_script
from annotator.review.forms import ThresholdForm
from annotator.review.outlook import Outlook, outlook
from corpora.models import Project
from corpora.tally import CERTAIN, EDGES


def _under(project: Project, rule: str) -> Outlook:
    trial = copy(project)
    trial.rule = rule
    return outlook(trial)


def _curve(chosen: Outlook) -> Chart:
    points = [
        Point(tokens, errors, f"{edge / CERTAIN:g}")
        for edge, tokens, errors in zip(
            EDGES, chosen.tokens_above, chosen.errors_below, strict=True
        )
    ]
    distinct = list({point.x: point for point in points}.values())[::-1]
    return line_chart(
        distinct, x="Words to review", y="Errors left", key="Threshold", mark=points[chosen.edge]
    )


def threshold(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    trial = copy(project)
    form = ThresholdForm(posted(request), trial)
    if form.is_valid() and not from_script(request):  # htmx only asks for a preview.
        trial.save(update_fields=form.Meta.fields)
        messages.success(request, "The new threshold applies from now on.")
        return redirect("threshold", project.pk)
    outlooks = {rule: _under(trial, rule) for rule in Project.Rule.values}
    chosen = outlooks[trial.rule]
    context = {
        "project": project,
        "form": form,
        "outlooks": outlooks,
        "chosen": chosen,
        "changed": any(getattr(trial, f) != getattr(project, f) for f in form.Meta.fields),
        "chart": _curve(chosen) if chosen.estimated and chosen.tally.unchecked else None,
    }
    return render(request, "review/threshold.html", context)
