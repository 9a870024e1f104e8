"""The job that puts the model's predictions on unchecked tokens."""

import time
from contextlib import suppress
from functools import partial

from annotator.checks.findings import drop_outdated
from annotator.checks.models import Finding
from annotator.checks.schedule import check_soon
from annotator.jobs.running import Run, Unfinished, keep_search_fresh
from annotator.review.rescoring import rescore_spot_checks
from annotator.rules.overruling import Overruled, Overruler, with_overruled
from annotator.tagsets.history import history_of, witnesses
from corpora import outside, pretagging
from corpora.models import Chunk, ModelVersion, Token, Upload
from corpora.reading import accepted_tags, in_chunk
from corpora.versions import load_model
from taggers.model import ModelError

# After this long a sweep lets other jobs pass, and takes up a newer model if there is one.
TURN_SECONDS = 5
# The tagger scores each distinct word of a batch once, so larger batches are quicker.
CHUNKS_A_BATCH = 30
# An encoder may take seconds for each, during which a job can neither report nor give way.
CHUNKS_AN_ENCODER_BATCH = 3


def _apply(
    chunk: Chunk,
    version: ModelVersion,
    predictions: dict[int, pretagging.Prediction],
    overruler: Overruler,
    overruled: dict[int, Overruled],
) -> None:
    # Asked under the lock, since a file can be handed to the model during a sweep.
    if Upload.objects.filter(documents=chunk.document_id, keeps_tags=True).exists():
        pretagging.apply(chunk, version, outside.doubts_alone(chunk, version, predictions))
    else:
        pretagging.apply(chunk, version, with_overruled(predictions, overruled))
        overruler.record(chunk, overruled)
        # Or confirming the new tag before the sweep ends would count as a check's hit.
        drop_outdated(Finding.objects.filter(token__in=in_chunk(chunk.pk)))


def _ask_about_splits(
    witness: ModelVersion, chunks: list[Chunk], predictions: dict[int, pretagging.Prediction]
) -> None:
    """Give new words the choice that a split gave the words that were there at the time."""
    new = Token.objects.filter(sentence__chunk__in=chunks, state=Token.State.MACHINE, doubt=0)
    if ids := set(new.values_list("pk", flat=True)):
        tokens = Token.objects.filter(sentence__in=new.values("sentence"))
        accepted = accepted_tags(witness.project_id)
        with suppress(ModelError, FileNotFoundError):  # A lost old model must not stop the tagging.
            earlier = pretagging.predict(load_model(witness), tokens, accepted, history_of(witness))
            for pk in ids & earlier.keys() & predictions.keys():
                predictions[pk] = pretagging.replacement(earlier[pk], predictions[pk])


def tag_documents(run: Run) -> None:
    project = run.project
    if (version := project.model) is None:
        return
    model, accepted, history = load_model(version), accepted_tags(project.pk), history_of(version)
    overruler = Overruler(project)
    overruler.try_again(version)
    rescore_spot_checks(project, version)
    unscored = outside.unscored_chunks(project)
    stale = [*pretagging.stale_chunks(project, version), *unscored.exclude(model=version)]
    total = pretagging.taggable_chunks(project).count() + unscored.count()
    deadline = time.monotonic() + TURN_SECONDS
    size = CHUNKS_AN_ENCODER_BATCH if version.encoder else CHUNKS_A_BATCH
    for first in range(0, len(stale), size):
        chunks, done = stale[first : first + size], total - len(stale) + first
        tokens = Token.objects.filter(sentence__chunk__in=chunks)
        draft = pretagging.draft(model, tokens, accepted, history)
        for witness in witnesses(version):
            _ask_about_splits(witness, chunks, draft.predictions)
        apply = partial(
            _apply,
            version=version,
            predictions=draft.predictions,
            overruler=overruler,
            overruled=overruler.overrule(draft),
        )
        run.in_steps(chunks, apply, (done / total, (done + len(chunks)) / total))
        keep_search_fresh(project)
        if time.monotonic() > deadline:
            raise Unfinished
    check_soon(project)
