"""What every page on which words are corrected starts with."""

from collections.abc import Iterable

from annotator.review.outlook import outlook
from annotator.review.payload import Json, sentences_json, threshold_json
from corpora.models import Project


def desk_json(project: Project, sentence_ids: Iterable[int]) -> Json:
    return sentences_json(project, sentence_ids) | threshold_json(project, outlook(project))
