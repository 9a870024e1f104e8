"""What is at hand while a word is decided: notes, precedents and its history."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from annotator.accounts.access import Role, project_for_member, role_in, token_in, user_of
from annotator.review.payload import options_json, tags_json
from corpora import precedents
from corpora.formats import FormatError
from corpora.history import forms_in, history
from corpora.models import Edit, EditedToken, Note, Project, Tag, Token
from taggers.model import ModelError

PRECEDENTS = 4


def _event(event: Any) -> dict[str, Any]:
    if not isinstance(event, Edit):
        return {"event": event}
    return {
        "event": event,
        "parents": forms_in(event, EditedToken.Role.PARENT),
        "children": forms_in(event, EditedToken.Role.CHILD),
        "undoable": not event.undoes_id and not hasattr(event, "undone_by"),
    }


def _with_tags(
    project: Project, cases: list[precedents.Precedent]
) -> list[tuple[precedents.Precedent, Tag]]:
    tags = project.tags.in_bulk({case.tag_id for case in cases})
    return [(case, tags[case.tag_id]) for case in cases]


def _nearest(project: Project, token: Token, *, wanted: bool) -> dict[str, Any]:
    if not project.model or not precedents.has_nearest_cases(project.model):
        return {}
    try:
        cases = precedents.nearest_cases(token, project.model) if wanted else None
    except (FormatError, ModelError, OSError):  # Notes and history are still worth showing.
        return {"has_nearest": True, "nearest": [], "trouble": True}
    return {"has_nearest": True, "nearest": cases and _with_tags(project, cases)}


@never_cache
def about(request: HttpRequest, project_id: int, token_id: int) -> JsonResponse:
    project = project_for_member(request, project_id)
    role = role_in(user_of(request), project)
    token = token_in(project, token_id)
    alone = "precedents" in request.GET
    alike, events = precedents.like_contexts(token, PRECEDENTS), [] if alone else history(token)
    context = {
        "project": project,
        "token": token,
        "is_manager": role == Role.MANAGER,
        "links": not alone and role != Role.MINI,
        "precedents": _with_tags(project, alike),
        "notes": [event for event in events if isinstance(event, Note)],
        "events": [_event(event) for event in events if not isinstance(event, Note)],
    }
    if context["links"]:  # The model may have learned this very word's analysis, and would tell.
        context |= _nearest(project, token, wanted="nearest" in request.GET)
    suggested = []
    if "suggest" in request.GET:
        suggested = precedents.suggestions(project, [token.form])[token.form]
    return JsonResponse(
        {
            "html": render_to_string("workbench/about.html", context, request),
            "suggestions": options_json(suggested),
            "tags": tags_json(tag for tag, _ in suggested),
        }
    )
