"""The endpoints that the review screen's outbox sends acts to. They answer in JSON."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_corrector, user_of
from annotator.review import actions
from annotator.review.forms import ActForm, DecisionForm, FlagForm, UndoForm
from annotator.review.payload import state_json, tags_json
from annotator.review.queues import Queues
from corpora.decisions import Act, Conflict
from corpora.models import Project, Token, Upload

Values = dict[str, Any]


def _decide(project: Project, token: Token, act: Act, values: Values) -> None:
    tag = get_object_or_404(project.tags, pk=values["tag"])
    given = {name: values[name] for name in ("lemma", "seen_version", "seen_findings")}
    actions.decide(project, token.pk, act, tag=tag, **given)


def _undo(project: Project, token: Token, act: Act, values: Values) -> None:
    # If that decision was refused there is nothing to undo, which is what the person wants.
    decisions = token.decisions.filter(person=act.person_id, undoes=None)
    if decision := decisions.filter(client_id=values["undoes"]).first():
        actions.undo(project, act, decision)


ACTS: dict[str, tuple[type[forms.Form], Callable[[Project, Token, Act, Values], None]]] = {
    "decide": (DecisionForm, _decide),
    "undo": (UndoForm, _undo),
    "flag": (
        FlagForm,
        lambda p, t, act, v: actions.flag(p, t.pk, act.person_id, act.client_id, v["note"]),
    ),
    "unflag": (UndoForm, lambda p, t, act, v: actions.unflag(p, act.person_id, v["undoes"])),
    "skip": (ActForm, lambda p, t, act, v: actions.skip(p, t.pk, act.person_id)),
    "unskip": (ActForm, lambda p, t, act, v: actions.unskip(p, t.pk, act.person_id)),
}


@require_POST
def act(request: HttpRequest, project_id: int, token_id: int, kind: str) -> JsonResponse:
    project, person = project_for_corrector(request, project_id), user_of(request)
    visible = project.tokens.filter(sentence__document__upload__state=Upload.State.READY)
    token = get_object_or_404(visible, pk=token_id)
    if kind not in ACTS:
        raise Http404
    # Someone else may have signed in on this browser since the act was made.
    if request.POST.get("person") != str(person.pk):
        return JsonResponse({"error": "Another person is signed in."}, status=401)
    form_class, perform = ACTS[kind]
    form = form_class(request.POST)
    if not form.is_valid():
        problems = [f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items()]
        return JsonResponse({"error": " ".join(problems)}, status=400)
    values = form.cleaned_data
    shown = {field.name: values[field.name] for field in fields(Act) if field.name in values}
    answer: Values = {}
    try:
        perform(project, token, Act(person_id=person.pk, **shown), values)
    except Conflict as conflict:
        answer = {
            "by": conflict.latest.person.username,
            "tags": tags_json([conflict.latest.tag_id]),
        }
    token.refresh_from_db()
    state = {"word": state_json(token), "sizes": Queues(project).sizes()}
    return JsonResponse(answer | state, status=409 if answer else 200)
