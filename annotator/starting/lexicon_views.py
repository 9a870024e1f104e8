from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import project_for_manager


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    context = {"project": project, "entries": project.lexicon.count()}
    return render(request, "starting/lexicon.html", context)
