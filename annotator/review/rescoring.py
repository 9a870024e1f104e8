"""Asking a model about spot checks. Apart from `spot_checks`, as pages need no tagger."""

from collections.abc import Collection, Sequence

from django.db.models import F
from django.utils import timezone

from annotator.review.models import SpotCheck
from annotator.review.spot_checks import MOST_RECENT, PREDICTED, UPLOAD, errors, latest
from annotator.rules.actions import changed_since
from annotator.rules.overruling import Overruler, with_overruled
from annotator.tagsets.history import history_of
from corpora import ledger, outside
from corpora.database import update_rows
from corpora.models import ModelVersion, Project, Token
from corpora.prediction import Prediction
from corpora.pretagging import NO_HISTORY, draft
from corpora.reading import accepted_tags
from corpora.succession import History
from corpora.versions import load_model
from taggers.arrays import Floats
from taggers.model import Model


def _as_drawn(check: SpotCheck) -> Prediction:
    return Prediction(candidates="", **{name: getattr(check, name) for name in PREDICTED})


def _predictions(
    project: Project,
    checks: Sequence[SpotCheck],
    model: Model,
    history: History,
    kept: Collection[int] = (),
) -> list[Prediction]:
    """What tagging would store, rules and all. They leave the `kept` tokens alone.

    A word that was split or joined a moment ago keeps what was said of it.
    """
    tokens = Token.objects.filter(sentence__in={check.token.sentence_id for check in checks})
    drafted = draft(model, [tokens], accepted_tags(project.pk), history)
    overruled = {pk: x for pk, x in Overruler(project).overrule(drafted).items() if pk not in kept}
    found = with_overruled(drafted.predictions, overruled)
    return [found.get(check.token_id) or _as_drawn(check) for check in checks]


def errors_on(
    project: Project,
    checks: Sequence[SpotCheck],
    model: Model,
    history: History = NO_HISTORY,
    counts: str = "",
) -> Floats:
    """The errors that `counts` names, or else those that count in the project."""
    pairs = zip(_predictions(project, checks, model, history), checks, strict=True)
    analyses = [(p.tag_id, p.lemma, c.token.tag_id, c.token.lemma) for p, c in pairs]
    return errors(counts or project.counts, analyses)


def rescore_spot_checks(project: Project, version: ModelVersion) -> None:
    """Make the spot checks speak of this model, so that they correct its doubts.

    Those on another tagger's output keep its analysis, and its score if it gave one.
    """
    recent = latest(project).select_related("token").annotate(kept=F(f"{UPLOAD}__keeps_tags"))
    checks = [
        check
        for check in recent[: 2 * MOST_RECENT]
        if check.model_id != version.pk
        and not (check.kept and outside.has_score(check.token.candidates))
    ]
    if not checks:
        return
    values, rows = dict(project.tags.values_list("id", "value")), []
    began, kept = timezone.now(), {check.token_id for check in checks if check.kept}
    predictions = _predictions(project, checks, load_model(version), history_of(version), kept)
    for check, said in zip(checks, predictions, strict=True):
        if check.kept:
            said = outside.second_opinion(_as_drawn(check), said, values)
        rows.append((*(getattr(said, name) for name in PREDICTED), version.pk, check.pk))
    with ledger.writing(project.pk):
        if changed_since(project, began):  # The rules changed, which has asked for another run.
            return
        # The checks of a file that was handed to the model meanwhile are left to the next run.
        handed = set(recent.filter(kept=False).values_list("pk", flat=True))
        rows = [
            row for row, c in zip(rows, checks, strict=True) if not c.kept or c.pk not in handed
        ]
        update_rows(SpotCheck, (*PREDICTED, "model_id"), rows)
