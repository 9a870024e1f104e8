"""Asking a model about spot checks. Apart from `spot_checks`, as pages need no tagger."""

from collections.abc import Sequence

from annotator.review.models import SpotCheck
from annotator.review.spot_checks import MOST_RECENT, PREDICTED, errors
from corpora import ledger
from corpora.database import update_rows
from corpora.models import ModelVersion, Project, Token
from corpora.pretagging import Prediction, predict
from corpora.reading import accepted_tags
from corpora.versions import load_model
from taggers.arrays import Floats
from taggers.model import Model


def _predictions(project: Project, checks: Sequence[SpotCheck], model: Model) -> list[Prediction]:
    tokens = Token.objects.filter(sentence__in={check.token.sentence_id for check in checks})
    predictions = predict(model, tokens, accepted_tags(project.pk))
    return [predictions[check.token_id] for check in checks]


def errors_on(project: Project, checks: Sequence[SpotCheck], model: Model) -> Floats:
    pairs = zip(_predictions(project, checks, model), checks, strict=True)
    return errors(
        project.counts, [(p.tag_id, p.lemma, c.token.tag_id, c.token.lemma) for p, c in pairs]
    )


def rescore_spot_checks(project: Project, version: ModelVersion) -> None:
    """Make the spot checks speak of this model, so that they correct its doubts."""
    recent = project.spot_checks.select_related("token").order_by("-pk")[: 2 * MOST_RECENT]
    checks = [check for check in recent if check.model_id != version.pk]
    pairs = zip(_predictions(project, checks, load_model(version)), checks, strict=True)
    rows = [(*(getattr(p, name) for name in PREDICTED), version.pk, c.pk) for p, c in pairs]
    with ledger.writing(project.pk):
        update_rows(SpotCheck, (*PREDICTED, "model_id"), rows)
