"""A project's models: what they learn from, and how they are kept."""

import io
from dataclasses import asdict
from functools import lru_cache, partial

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Max

from corpora import ledger
from corpora.models import ModelVersion, Project, Token
from corpora.reading import (
    CHECKED_COLUMNS,
    accepted_tags,
    as_checked,
    by_sentence,
    in_chunk,
    ready_chunks,
)
from taggers.holding_out import is_fully_tagged
from taggers.model import Model
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser
from taggers.training import Trained
from taggers.usage import MOST_WORDS

# An update is made every few hundred decisions, and each is some megabytes.
UPDATES_KEPT = 10
# More decisions than come between two updates.
_LATEST = 5000
_SENTENCES_A_QUERY = 5000
SELF_TRAINED = ", self-trained"


def recipe_of(holder: Project | ModelVersion) -> Recipe:
    """The one that a project's next full training uses, or that a version was made by."""
    return Recipe.of(holder.recipe)


def making_of(version: ModelVersion) -> str:
    """Its recipe and helper taggers, in words."""
    helpers = f", helped by {', '.join(version.helpers.values())}" if version.helpers else ""
    pupil = SELF_TRAINED if version.recipe.get("self_trained") else ""
    return recipe_of(version).title + helpers + pupil


def _learnable(sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if any(sentence.tags) or any(sentence.lemmas)]


def gold_sentences(project: Project) -> list[Sentence]:
    chunks = list(ready_chunks(project.pk).filter(document__upload__gold=True))
    accepted = accepted_tags(project.pk)
    groups = (rows for c in chunks for rows in by_sentence(in_chunk(c.pk), *CHECKED_COLUMNS))
    return _learnable([as_checked(rows, accepted) for rows in groups])


def decided_sentences(project: Project) -> list[Sentence]:
    """The sentences outside the gold data in which people have checked at least one word."""
    decided = project.decisions.filter(token__state=Token.State.DECIDED)
    places = ("token__sentence__document", "token__sentence__position", "token__sentence")
    # Not a subquery: while its statistics lag, PostgreSQL can run that once for every token.
    ids = [row[-1] for row in sorted(set(decided.values_list(*places)))]
    accepted, size = accepted_tags(project.pk), _SENTENCES_A_QUERY
    parts = (Token.objects.filter(sentence__in=ids[i : i + size]) for i in range(0, len(ids), size))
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


def untagged_words(project: Project) -> int:
    """About as many as `untagged_sentences` gives."""
    tally = ledger.totals(project.pk)
    return min(tally.words - tally.gold, MOST_WORDS // 2)


def untagged_sentences(project: Project) -> list[list[str]]:
    """The forms of the text outside the gold data, or an even sample of its chunks."""
    tally = ledger.totals(project.pk)
    chunks = ready_chunks(project.pk).filter(document__upload__gold=False)
    ids = list(chunks.values_list("pk", flat=True))[:: (tally.words - tally.gold) // MOST_WORDS + 1]
    groups = (rows for pk in ids for rows in by_sentence(in_chunk(pk), "form"))
    return [[row[0] for row in rows] for rows in groups]


def tagged_words(sentences: list[Sentence]) -> int:
    return sum(tag is not None for sentence in sentences for tag in sentence.tags)


def calibration_words(model: Model, gold: list[Sentence], decided: list[Sentence]) -> int:
    """The held-out words that vouch for a model's doubts on this project's running text.

    Borrowed sentences do not, nor words that were picked out of their sentences for being hard.
    """
    return min(model.calibration_words, tagged_words([*gold, *filter(is_fully_tagged, decided)]))


def _noted(trained: Trained) -> dict[str, object]:
    """The whole recipe, so that other defaults would not change it, and what self-training gave."""
    lesson = trained.lesson and trained.lesson._asdict()
    pupil = trained.model.analyser.pupil is not None
    return asdict(trained.model.analyser.recipe) | {"lesson": lesson, "self_trained": pupil}


def new_version(
    project: Project, trained: Trained, gold: list[Sentence], decided: list[Sentence]
) -> ModelVersion:
    """Store the model's file. The row still needs its number and verdict, and is not saved."""
    version = ModelVersion(
        project=project,
        has_lemmas=trained.model.has_lemmas,
        encoder=project.encoder if trained.model.analyser.encoder else "",
        recipe=_noted(trained),
        helpers={helper.key: helper.name for helper in trained.model.helpers},
        gold_words=tagged_words(gold),
        decided_words=tagged_words(decided),
        calibration_words=calibration_words(trained.model, gold, decided),
        scores=trained.scores and asdict(trained.scores),
        held_out=trained.held_out,
    )
    content = io.BytesIO()
    trained.model.save(content)
    version.file.save("model", ContentFile(content.getvalue()), save=False)
    return version


def add(version: ModelVersion) -> None:
    """Save a new version under the next number. Call inside `writing`."""
    version.number = version.project.versions.aggregate(n=Max("number", default=0))["n"] + 1
    version.save()


def drop_old_updates(project: Project) -> None:
    """Delete the files of all updates but the latest and the one in use. Call inside `writing`."""
    updates = project.versions.exclude(base=None).exclude(file="")
    in_use = Project.objects.filter(pk=project.pk).exclude(model=None).values("model")
    for old in updates.exclude(pk__in=in_use).order_by("-number")[UPDATES_KEPT:]:
        transaction.on_commit(partial(default_storage.delete, str(old.file.name)), robust=True)
        updates.filter(pk=old.pk).update(file="")


@lru_cache(maxsize=2)
def _load(name: str) -> Model:
    with default_storage.open(name) as file:
        return Model.load(io.BytesIO(file.read()), trusted=True)


def load_model(version: ModelVersion) -> Model:
    return _load(str(version.file.name))


def borrowed_tokeniser(project: Project) -> Tokeniser | None:
    """What splits text as the project does whose model this one has taken, if it has."""
    version = project.versions.filter(verdict=ModelVersion.Verdict.BORROWED).order_by("pk").last()
    return load_model(version).tokeniser if version else None
