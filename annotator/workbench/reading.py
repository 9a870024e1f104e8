"""Reading a document with its tags, a chunk to a page."""

from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotator.accounts.access import project_for_corrector, token_in
from annotator.forms import whole_number
from annotator.review.outlook import outlook
from annotator.review.payload import Json
from annotator.workbench.desk import desk_json
from corpora.models import Chunk, Document, Project, Sentence, Token
from corpora.pretagging import taggable_chunks
from corpora.projects import visible_documents


def _next_doubtful(project: Project, chunks: list[int]) -> int | None:
    """The first of these chunks that has a doubtful word, or one without a tag."""
    view = outlook(project)
    doubtful = Q(state=Token.State.MACHINE, **{f"{view.measure}__gt": view.threshold})
    tokens = Token.objects.filter(doubtful | Q(tag=None))
    return next((pk for pk in chunks if tokens.filter(sentence__chunk=pk).exists()), None)


def _page(request: HttpRequest, project: Project, document: Document) -> Json:
    """The page with token `at`, or else the one of number `page`.

    With `doubtful`, the next one that has a doubtful word, if there is any.
    """
    # Joining sentences can leave a chunk empty.
    filled = document.chunks.filter(Exists(Sentence.objects.filter(chunk=OuterRef("pk"))))
    pages = list(filled.order_by("pk").values_list("pk", flat=True))
    if not pages:
        raise Http404
    tokens = Token.everything.filter(sentence__document=document)
    at = tokens.filter(pk=whole_number(request, "at")).values_list("sentence__chunk", flat=True)
    number = min(max(whole_number(request, "page"), 1), len(pages))
    if at and at[0] in pages:
        number = pages.index(at[0]) + 1
    if "doubtful" in request.GET and (later := _next_doubtful(project, pages[number:])):
        number = pages.index(later) + 1
    chunk = Chunk.objects.get(pk=pages[number - 1])
    waiting = taggable_chunks(project).filter(pk=chunk.pk, model=None)
    return desk_json(project, chunk.sentences.values_list("pk", flat=True)) | {
        "page": number,
        "pages": len(pages),
        "tagging": bool(project.model_id) and waiting.exists(),
    }


@never_cache
def read(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    document = get_object_or_404(visible_documents(project.pk), pk=document_id)
    context = {"project": project, "document": document, "data": _page(request, project, document)}
    return render(request, "workbench/read.html", context)


@never_cache
def text(request: HttpRequest, project_id: int, document_id: int) -> JsonResponse:
    project = project_for_corrector(request, project_id)
    document = get_object_or_404(visible_documents(project.pk), pk=document_id)
    return JsonResponse(_page(request, project, document))


def find(request: HttpRequest, project_id: int, token_id: int) -> HttpResponse:
    """A token's permanent address."""
    token = token_in(project_for_corrector(request, project_id), token_id)
    address = reverse("read", args=[project_id, token.sentence.document_id], query={"at": token.pk})
    return redirect(address)
