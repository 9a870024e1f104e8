from collections import defaultdict
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, require_admin, user_of
from annotator.forms import posted, whole_number
from annotator.jobs.models import ACTIVE, Job
from annotator.lab import actions
from annotator.lab.forms import LightForm, Offer, SettingsForm, in_words
from annotator.lab.models import Study
from annotator.lab.offers import offer
from annotator.lab.showing import parts_of
from annotator.tables import Column, Table, render_tables
from annotator.training.actions import use_recipe
from annotator.training.listing import recipe_in_words
from corpora import versions
from corpora.models import Project
from corpora.reading import accepted_tags
from corpora.refusal import Refused
from taggers.lab.experiment import Experiment
from taggers.lab.experiments import EXPERIMENTS
from taggers.lab.levels import Levels
from taggers.lab.report import Report
from taggers.tags import complete, label


class Need(NamedTuple):
    least: int
    words: str
    page: str


NEEDS = {
    "genres": Need(1, "Give the checked documents a genre first.", "documents"),
    "untagged_genres": Need(1, "Upload text to be tagged, and give it a genre.", "documents"),
    "helpers": Need(1, "Add a helper tagger first.", "helpers"),
    "models": Need(2, "The project needs two models first.", "models"),
}


def _lacking(experiment: Experiment, offered: Offer) -> Need | None:
    needs = experiment.needs
    return NEEDS[needs] if needs and len(offered[needs]) < NEEDS[needs].least else None


def _outcome(study: Study) -> str:
    if study.job.active:
        return f"Running, {study.job.progress:.0%}" if study.job.started else "Waiting"
    stopped = f"{study.job.get_state_display()}. {study.job.error}"
    return Truncator(study.summary or stopped).chars(220)


def _runs(project: Project) -> Table:
    def address(study: Study) -> str:
        return reverse("study", args=[project.pk, study.pk])

    columns = [
        Column("Experiment", lambda study: EXPERIMENTS[study.experiment].title, link=address),
        Column("Outcome", _outcome),
        Column("By", "person.username"),
        Column("When", "job.created", "time"),
    ]
    rows = actions.studies(project).defer("report").order_by("-pk")
    empty = "Nothing has been run yet. Choose an experiment above."
    return Table("runs", "Runs", columns, rows, empty, actions="lab/stop.html")


def _levels(project: Project) -> Levels:
    return Levels(complete(accepted_tags(project.pk).values()), actions.light_of(project))


def laboratory(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    jobs = project.jobs.filter(ACTIVE, kind=Job.Kind.LAB).exists()
    context = {"project": project, "jobs": jobs, "runs": _runs(project)}
    if "HX-Request" not in request.headers:  # Only the runs reload themselves.
        offered = offer(project)
        context["experiments"] = [(x, _lacking(x, offered)) for x in EXPERIMENTS.values()]
    return render_tables(request, "lab/laboratory.html", context)


def experiment(request: HttpRequest, project_id: int, name: str) -> HttpResponse:
    project = project_for_manager(request, project_id)
    if name not in EXPERIMENTS:
        raise Http404
    chosen, offered = EXPERIMENTS[name], offer(project)
    like = actions.studies(project).filter(pk=whole_number(request, "like"), experiment=name)
    initial = like.values_list("choices", flat=True).first()
    form = SettingsForm(chosen, offered, posted(request), initial=initial)
    if form.is_valid():
        try:
            started = actions.start(project, user_of(request), name, form.cleaned_data)
            return redirect("study", project.pk, started.pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {"project": project, "experiment": chosen, "form": form}
    context |= {"lacking": _lacking(chosen, offered), "in_use": versions.recipe_of(project)}
    return render(request, "lab/experiment.html", context)


def study(request: HttpRequest, project_id: int, study_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    found = get_object_or_404(actions.studies(project), pk=study_id)
    chosen = EXPERIMENTS[found.experiment]
    context: dict[str, Any] = {
        "project": project,
        "study": found,
        "experiment": chosen,
        "choices": in_words(chosen, found.choices),
        "jobs": [found.job] if found.job.active else [],
    }
    if found.report:
        report = Report.from_json(found.report)
        parts = parts_of(report)
        context |= {"report": report, "in_use": versions.recipe_of(project), "parts": parts}
        context["proposal"] = report.recipe and recipe_in_words(report.recipe)
        context |= {f"table {part.name}": part for part in parts if isinstance(part, Table)}
    return render_tables(request, "lab/study.html", context)


@require_POST
def delete_study(request: HttpRequest, project_id: int, study_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    actions.delete(get_object_or_404(actions.studies(project), pk=study_id))
    return redirect("laboratory", project.pk)


@require_POST
def use_finding(request: HttpRequest, project_id: int, study_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    require_admin(request)
    found = get_object_or_404(actions.studies(project), pk=study_id)
    if not (found.report and (recipe := Report.from_json(found.report).recipe)):
        messages.error(request, "This run proposes no other tagger.")
        return redirect("study", project.pk, found.pk)
    training = " A new model is on its way." * use_recipe(project, recipe)
    messages.success(
        request, f"Models are made of {recipe_in_words(recipe)} from now on.{training}"
    )
    return redirect("models", project.pk)


def light_tagset(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    levels, initial = _levels(project), {"patterns": actions.light_of(project)}
    form = LightForm(list(levels.tags), posted(request), initial=initial)
    if form.is_valid():
        actions.set_light(project, form.cleaned_data["patterns"])
        messages.success(request, "Saved. Experiments that start from now on use it.")
        return redirect("light-tagset", project.pk)
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for tag in levels.tags:
        groups[levels.light(tag)].append(label(tag))
    columns = [
        Column("Light tag", str, "tag"),
        Column("Full tags", lambda light: len(groups[light]), "number"),
        Column("Such as", lambda light: groups[light][0], "tag"),
    ]
    empty = "The project has no tags yet. Upload gold data, or load a tagset."
    table = Table("light", "Light tags", columns, sorted(groups), empty)
    context = {"project": project, "form": form, "sizes": levels.sizes, "light": table}
    return render_tables(request, "lab/light.html", context)
