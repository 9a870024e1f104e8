"""A project's trained models and its spot checks, for comparing two of them."""

from collections.abc import Sequence
from functools import partial

from annotator.review.spot_checks import answered
from annotator.tagsets.history import history_of
from corpora import helpers, versions
from corpora.models import ModelVersion, Project, Token
from corpora.reading import accepted_tags, by_sentence
from corpora.succession import Succession
from taggers.lab.comparison import Judge, judged
from taggers.lab.corpus import SpotCheck, Stored
from taggers.model_file import ModelError
from taggers.sentence import Sentence


def _judge(version: ModelVersion, sentences: Sequence[Sentence]) -> Stored:
    try:
        model = versions.load_model(version)
    except FileNotFoundError:
        raise ModelError(f"The file of version {version.number} is gone.") from None
    succession = Succession(version.project_id, history_of(version))
    today = succession.names_today(accepted_tags(version.project_id))
    return judged(model, helpers.for_tagging(version.project_id, model, sentences), today)


def _kept(project: Project) -> dict[str, ModelVersion]:
    """The newest first."""
    kept = project.versions.exclude(file="").defer("held_out").order_by("-number")
    return {f"version-{version.number}": version for version in kept}


def stored_models(project: Project) -> dict[str, Judge]:
    return {name: partial(_judge, version) for name, version in _kept(project).items()}


def model_labels(project: Project) -> dict[str, str]:
    kept = _kept(project).items()
    return {name: f"Version {x.number}: {versions.making_of(x)}" for name, x in kept}


def spot_checks(project: Project) -> list[SpotCheck]:
    accepted, found = accepted_tags(project.pk), []
    checks = list(answered(project).values_list("token", "token__sentence", "weight"))
    weights = {token: weight for token, _, weight in checks}
    tokens = Token.objects.filter(sentence__in={sentence for _, sentence, _ in checks})
    for rows in by_sentence(tokens, "form", "id", "tag_id"):
        sentence = Sentence.untagged([row[0] for row in rows])
        found += [
            SpotCheck(sentence, place, accepted[tag], weights[pk])
            for place, (_, pk, tag, _) in enumerate(rows)
            if pk in weights and tag in accepted
        ]
    return found
