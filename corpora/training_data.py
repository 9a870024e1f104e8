"""What a project's models learn from."""

from collections.abc import Iterable, Sequence

from django.db.models import F

from corpora import ledger
from corpora.models import Project, Token
from corpora.reading import (
    CHECKED_COLUMNS,
    accepted_tags,
    as_checked,
    by_sentence,
    in_chunk,
    ready_chunks,
)
from taggers.arrays import slices
from taggers.sentence import Sentence
from taggers.usage import MOST_WORDS

# More decisions than come between two updates.
_LATEST = 5000
_SENTENCES_A_QUERY = 5000


def _learnable(sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if any(sentence.tags) or any(sentence.lemmas)]


def gold_sentences(project: Project) -> list[Sentence]:
    chunks, accepted = chunk_ids(project, gold=True), accepted_tags(project.pk)
    groups = (rows for pk in chunks for rows in by_sentence(in_chunk(pk), *CHECKED_COLUMNS))
    return _learnable([as_checked(rows, accepted) for rows in groups])


def decided_sentences(project: Project) -> list[Sentence]:
    """The sentences outside the gold data in which people have checked at least one word."""
    decided = project.decisions.filter(token__state=Token.State.DECIDED)
    places = ("token__sentence__document", "token__sentence__position", "token__sentence")
    # Not a subquery: while its statistics lag, PostgreSQL can run that once for every token.
    ids = [row[-1] for row in sorted(set(decided.values_list(*places)))]
    accepted = accepted_tags(project.pk)
    parts = (Token.objects.filter(sentence__in=some) for some in slices(ids, _SENTENCES_A_QUERY))
    groups = (rows for part in parts for rows in by_sentence(part, *CHECKED_COLUMNS))
    return _learnable([as_checked(rows, accepted) for rows in groups])


def answers_in(project: Project, queue: str) -> list[Sentence]:
    """Sentences in which only the latest decisions that stand and came from `queue` are checked."""
    standing = project.decisions.filter(queue=queue, token_version=F("token__version"))
    # Words picked by another tagger's doubt, or for differing from it, are no test of this model's.
    standing = standing.filter(token__sentence__document__upload__keeps_tags=False)
    latest = dict(standing.order_by("-created").values_list("token", "token__sentence")[:_LATEST])
    tokens, accepted = Token.objects.filter(sentence__in=latest.values()), accepted_tags(project.pk)
    sentences = []
    for rows in by_sentence(tokens, *CHECKED_COLUMNS, "id"):
        sentence = as_checked(rows, accepted)
        tags = [
            tag if row[-2] in latest else None for row, tag in zip(rows, sentence.tags, strict=True)
        ]
        sentences.append(sentence._replace(tags=tags))
    return sentences


def forms_in(chunks: Iterable[int]) -> list[Sentence]:
    groups = (rows for pk in chunks for rows in by_sentence(in_chunk(pk), "form"))
    return [Sentence.untagged([row[0] for row in rows]) for rows in groups]


def chunk_ids(project: Project, *, gold: bool) -> list[int]:
    chunks = ready_chunks(project.pk).filter(document__upload__gold=gold)
    return list(chunks.values_list("pk", flat=True))


def untagged_words(project: Project) -> int:
    """About as many as `untagged_sentences` gives."""
    tally = ledger.totals(project.pk)
    return min(tally.words - tally.gold, MOST_WORDS // 2)


def untagged_sentences(project: Project) -> list[Sequence[str]]:
    """The forms of the text outside the gold data, or an even sample of its chunks."""
    tally = ledger.totals(project.pk)
    sample = chunk_ids(project, gold=False)[:: (tally.words - tally.gold) // MOST_WORDS + 1]
    return [sentence.forms for sentence in forms_in(sample)]
