"""What is at hand while a word is decided: notes, precedents and its history."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from annotator.accounts.access import Role, project_for_member, role_in, token_in, user_of
from annotator.review.payload import options_json, tags_json
from corpora import precedents
from corpora.history import forms_in, history
from corpora.models import Edit, EditedToken, Note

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


@never_cache
def about(request: HttpRequest, project_id: int, token_id: int) -> JsonResponse:
    project = project_for_member(request, project_id)
    role = role_in(user_of(request), project)
    token = token_in(project, token_id)
    alone = "precedents" in request.GET
    alike, events = precedents.like_contexts(token, PRECEDENTS), [] if alone else history(token)
    tags = project.tags.in_bulk({precedent.tag_id for precedent in alike})
    context = {
        "project": project,
        "token": token,
        "is_manager": role == Role.MANAGER,
        "links": not alone and role != Role.MINI,
        "precedents": [(precedent, tags[precedent.tag_id]) for precedent in alike],
        "notes": [event for event in events if isinstance(event, Note)],
        "events": [_event(event) for event in events if not isinstance(event, Note)],
    }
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
