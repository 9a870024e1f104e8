"""The text that a project self-trains on, by genre."""

from collections import Counter
from operator import itemgetter

from django.db.models import QuerySet

from annotator.lab.files import genre_in
from corpora.models import Document, Project
from corpora.projects import visible_documents
from corpora.reading import ready_chunks
from corpora.training_data import forms_in
from taggers.recipe import Recipe
from taggers.self_training import draw
from taggers.sentence import Sentence


def _documents(project: Project) -> QuerySet[Document]:
    return visible_documents(project.pk).filter(upload__gold=False)


def genres(project: Project) -> Counter[str]:
    """The number of documents of each genre outside the gold data, where "" is none."""
    return Counter(map(genre_in, _documents(project).values_list("metadata", flat=True)))


def unchecked_sentences(project: Project, recipe: Recipe) -> list[Sentence]:
    """Forms alone. Only the chunks that are drawn are read."""
    chunks: dict[int, list[int]] = {}
    for document_id, chunk in ready_chunks(project.pk).values_list("document", "pk"):
        chunks.setdefault(document_id, []).append(chunk)
    by_genre: dict[str, list[tuple[int, float]]] = {}
    for document in _documents(project).order_by("pk").iterator():
        own = chunks.get(document.pk, [])
        sized = [(chunk, document.tally.words / len(own)) for chunk in own]
        by_genre.setdefault(genre_in(document.metadata), []).extend(sized)
    return forms_in(pk for x in draw(by_genre, itemgetter(1), recipe).values() for pk, _ in x)
