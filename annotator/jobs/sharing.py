"""A second worker tags batches for an import, which goes on splitting and storing meanwhile.

The import never waits: it tags by itself whatever has not come back when it is needed. And the
other worker writes no token. So it does not matter what becomes of that worker or of a parcel.
"""

import json
import time
from dataclasses import fields

import numpy as np

from annotator import packing
from annotator.jobs import actions
from annotator.jobs.models import ACTIVE, Job, Parcel
from annotator.jobs.running import Run, Unfinished
from corpora.models import ModelVersion
from corpora.versions import load_model
from taggers.sentence import Sentence
from taggers.tagged import Tagged

# So many batches are sent before the first is needed. Tagging one takes about as long as
# splitting and storing one, and the other worker may have to finish another first.
AHEAD = 3
# A batch takes about ten times as long.
POLL_SECONDS = 0.03
# After this long without a parcel the import has paused. It invites again when it goes on.
IDLE_SECONDS = 2


def invite(project_id: int) -> None:
    """One worker is enough: with it, storing is what takes longest. A failure is not repeated."""
    jobs = Job.objects.filter(project=project_id, kind=Job.Kind.SHARE)
    if not jobs.exclude(state=Job.State.DONE).exists():
        actions.request_job(project_id, Job.Kind.SHARE)


def send(version: ModelVersion, sentences: list[list[str]]) -> int | None:
    """The parcel's id, or None if no worker has come."""
    jobs = Job.objects.filter(ACTIVE, project=version.project_id, kind=Job.Kind.SHARE)
    if not jobs.exclude(started=None).exists():
        return None
    packed = json.dumps(sentences).encode()
    return Parcel.objects.create(
        project_id=version.project_id, version=version.pk, sentences=packed
    ).pk


def take_back(parcel_id: int, version: ModelVersion | None) -> Tagged | None:
    """What this version has made of the sentences, if that is ready."""
    parcel = Parcel.objects.filter(pk=parcel_id)
    packed = version and parcel.filter(version=version.pk).values_list("tagged", flat=True).first()
    parcel.delete()
    if not packed:
        return None
    parts = packing.unpack(packed)
    texts = {name: np.array(part, object) for name, part in parts.items() if isinstance(part, list)}
    return Tagged(**parts | texts)


def _packed(tagged: Tagged) -> bytes:
    parts = {field.name: getattr(tagged, field.name) for field in fields(tagged)}
    texts = {name: part.tolist() for name, part in parts.items() if part.dtype == object}
    return packing.pack(False, **parts | texts)


def _tag_one(run: Run) -> bool:
    """The newest, for which there is the most time."""
    waiting = Parcel.objects.filter(project=run.project, taken=False)
    parcel = waiting.order_by("pk").last()
    if not parcel or not waiting.filter(pk=parcel.pk).update(taken=True):
        return False
    if version := run.project.versions.filter(pk=parcel.version).first():
        sentences = list(map(Sentence.untagged, json.loads(bytes(parcel.sentences))))
        tagged = _packed(load_model(version).tag(sentences))
        Parcel.objects.filter(pk=parcel.pk).update(tagged=tagged)
    return True


def tag_parcels(run: Run) -> None:
    began = busy = time.monotonic()
    while True:
        run.report(0)
        if _tag_one(run):
            if (busy := time.monotonic()) > began + actions.TURN_SECONDS:
                raise Unfinished
        elif time.monotonic() >= busy + IDLE_SECONDS:
            return
        else:
            time.sleep(POLL_SECONDS)
