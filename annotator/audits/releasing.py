"""The job that ends an audit: it writes the archive, and only then applies the judgements."""

import json
import shutil
import time
import zlib
from functools import partial
from tempfile import TemporaryFile
from uuid import uuid5
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.utils import timezone

from annotator.audits import archives, statement, tables, wording
from annotator.audits.models import Audit
from annotator.jobs.running import Run, Unfinished
from annotator.opinions import judging
from annotator.opinions.models import Judgement, Question
from annotator.review import actions
from annotator.review.models import Queue
from corpora.decisions import Act
from corpora.formats import FormatError
from corpora.formats.tables import csv_pieces
from corpora.models import Project, Token
from corpora.projects import visible_tokens

Stage = Audit.Stage
ARCHIVE_SHARE = 0.1  # of the progress bar
# After this long, applying lets other jobs pass.
TURN_SECONDS = 5
QUESTIONS_A_ROUND = 100


def _describe(audit: Audit, archive: ZipFile) -> None:
    archive.writestr("audit-sample.csv", b"".join(csv_pieces(tables.sample(audit).cells())))
    audit.statement = statement.of(audit, archives.checksums(archive))
    as_json = json.dumps(audit.statement, ensure_ascii=False, indent=2) + "\n"
    texts = {"README.md": wording.markdown(audit.statement), "statement.json": as_json}
    sums = dict(audit.statement["sha256"])
    for name, text in texts.items():
        archive.writestr(name, text)
        with archive.open(name) as file:
            sums[name] = archives.checksum(file)
    archive.writestr("SHA256SUMS", "".join(f"{sum}  {name}\n" for name, sum in sums.items()))


def _publish(run: Run, audit: Audit) -> None:
    audit.ended = timezone.now()
    with TemporaryFile() as file:
        try:
            with audit.frozen_copy.open("rb") as frozen:
                shutil.copyfileobj(frozen, file)
            ZipFile(file).close()  # Appending would take any file for the start of a new zip.
            with ZipFile(file, "a", ZIP_DEFLATED) as archive:
                _describe(audit, archive)
        except (FileNotFoundError, BadZipFile, zlib.error):
            raise FormatError(
                "The frozen copy is missing or damaged. Restore a backup, or abandon this audit."
            ) from None
        file.seek(0)
        audit.checksum = archives.checksum(file)
        with archives.stored(audit, file) as name, run.step(ARCHIVE_SHARE):
            if not Audit.objects.filter(pk=audit.pk, stage=Stage.RELEASING).exists():
                raise Unfinished  # It has just been abandoned.
            audit.archive = name
            audit.move_to(Stage.RELEASED)


def _flag(project: Project, token: Token, said: Judgement, why: str) -> None:
    if said.tag:
        analysis = " ".join(filter(None, [(said.tag.successor or said.tag).label, said.lemma]))
        note = f"An audit judged this word to be {analysis}. {why}"
    else:
        note = f"An audit's judge could not tell{f': {said.note}' if said.note else '.'}"
    actions.flag(project, token.pk, said.person_id, uuid5(said.client_id, "flag"), note)


def _apply(project: Project, question: Question) -> None:
    """An analysis that nobody ruled on, or that was overtaken, becomes a flag."""
    said = question.ruling or question.answer
    live = visible_tokens(project.pk).exclude(state=Token.State.RETIRED)
    if said is None or (token := live.filter(pk=question.token_id).first()) is None:
        return
    checked = token.state != Token.State.MACHINE
    if checked and said.tag_id and not any(judging.differences(token, said)):
        return
    client_id = uuid5(said.client_id, "decision")
    act = Act(said.person_id, client_id, client_id, Queue.AUDIT, said.milliseconds)
    if question.state == Question.State.DISPUTED:
        _flag(project, token, said, "It was abandoned before a ruling.")
    elif not actions.apply_judgement(project, act, question, said):
        _flag(project, token, said, "Someone has decided otherwise since the freeze.")


def _apply_next(audit: Audit, project: Project, question: Question) -> None:
    _apply(project, question)
    audit.applied_to = question.pk
    audit.save(update_fields=["applied_to"])


def _apply_all(run: Run, audit: Audit) -> None:
    answered = audit.questions.exclude(answer=None).select_related("answer", "ruling")
    deadline = time.monotonic() + TURN_SECONDS
    while some := list(answered.filter(pk__gt=audit.applied_to).order_by("pk")[:QUESTIONS_A_ROUND]):
        done = answered.filter(pk__lte=audit.applied_to).count() / max(answered.count(), 1)
        progress = ARCHIVE_SHARE + (1 - ARCHIVE_SHARE) * done
        run.in_steps(some, partial(_apply_next, audit, run.project), (progress, progress))
        if time.monotonic() > deadline:
            raise Unfinished


def finish(run: Run) -> None:
    ending = (Stage.RELEASING, Stage.RELEASED, Stage.ABANDONED)
    if (audit := run.project.audits.filter(stage__in=ending, applied=False).first()) is None:
        return
    if audit.stage == Stage.RELEASING:
        _publish(run, audit)
    archives.clear_up(audit)
    _apply_all(run, audit)
    with run.step(1):
        if audit.stage == Stage.ABANDONED:
            audit.sample.all().delete()
            audit.facts, audit.tag_names = {}, {}
        audit.applied = True
        audit.save()
