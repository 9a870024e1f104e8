"""The job that puts the model's predictions on unchecked tokens."""

import time
from functools import partial

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run, Unfinished
from annotator.review.rescoring import rescore_spot_checks
from corpora import pretagging
from corpora.models import Token
from corpora.reading import accepted_tags
from corpora.versions import load_model

# After this long a sweep lets other jobs pass, and takes up a newer model if there is one.
TURN_SECONDS = 5
# The tagger scores each distinct word of a batch once, so larger batches are quicker.
CHUNKS_A_BATCH = 30
# An encoder may take seconds for each, during which a job can neither report nor give way.
CHUNKS_AN_ENCODER_BATCH = 3


def tag_documents(run: Run) -> None:
    project = run.project
    if (version := project.model) is None:
        return
    model, accepted = load_model(version), accepted_tags(project.pk)
    rescore_spot_checks(project, version)
    stale = pretagging.stale_chunks(project, version)
    total, deadline = pretagging.taggable_chunks(project).count(), time.monotonic() + TURN_SECONDS
    size = CHUNKS_AN_ENCODER_BATCH if version.encoder else CHUNKS_A_BATCH
    for first in range(0, len(stale), size):
        chunks, done = stale[first : first + size], total - len(stale) + first
        predictions = pretagging.predict(
            model, Token.objects.filter(sentence__chunk__in=chunks), accepted
        )
        apply = partial(pretagging.apply, version=version, predictions=predictions)
        run.in_steps(chunks, apply, (done / total, (done + len(chunks)) / total))
        if time.monotonic() > deadline:
            raise Unfinished
    if project.blacklist.exists():
        request_job(project.pk, Job.Kind.CHECK)
