"""The job that takes an audit's frozen copy, and draws its sample from that same moment."""

from collections.abc import Collection, Iterator, Mapping
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from zipfile import ZipFile

import numpy as np
from django.utils import timezone

from annotator.audits import archives, facts
from annotator.audits.models import Audit, SampledWord
from annotator.jobs.running import Run, Unfinished
from annotator.opinions.models import Question
from corpora import exporting, search
from corpora.exporting import Export
from corpora.formats import FormatError
from corpora.models import Document, Project, Token
from corpora.projects import visible_documents
from corpora.search.copying import one_moment
from taggers.sampling import draw

FILES_SHARE = 0.8  # of the progress bar


class Sample(NamedTuple):
    words: list[SampledWord]
    questions: list[Question]


def _write_files(run: Run, export: Export, file: IO[bytes]) -> dict[int, str]:
    """Gives each upload's path in the archive."""
    paths, done, total = {}, 0, sum(upload.words for upload in export.uploads)
    with ZipFile(file, "w") as archive:
        for upload, name, pieces in export.files():
            paths[upload.pk] = archives.CORPUS + name
            with exporting.packing(archive, paths[upload.pk], upload) as member:
                for piece in pieces:
                    member.write(piece)
                    # It also learns of a cancellation.
                    run.note(FILES_SHARE * done / max(total, 1))
            done += upload.words
    return paths


def _drawn(audit: Audit, documents: Collection[int]) -> Iterator[tuple[int, int, int]]:
    """Each word's place in the text of these documents, its id, and who decided it or 0."""
    copy = search.current(audit.project)
    owners = np.concatenate([np.repeat(block.documents, block.sizes) for block in copy.blocks])
    ids, people = copy.column("id"), copy.column("person")
    slots = np.flatnonzero((ids > 0) & np.isin(owners, list(documents)))
    places = draw(len(slots), audit.size, audit.seed)
    return zip(places, ids[slots[places]].tolist(), people[slots[places]].tolist(), strict=True)


def _sample(audit: Audit, documents: Mapping[int, Document], paths: Mapping[int, str]) -> Sample:
    drawn, sample = list(_drawn(audit, documents)), Sample([], [])
    tokens = Token.objects.select_related("sentence").in_bulk([pk for _, pk, _ in drawn])
    for place, pk, decider in drawn:
        token, document = tokens[pk], documents[tokens[pk].sentence.document_id]
        same = {"audit": audit, "token_id": pk, "tag_id": token.tag_id, "lemma": token.lemma}
        word = SampledWord(number=place + 1, form=token.form, state=token.state, **same)
        word.file, word.tag = paths[document.upload_id], audit.tag_names.get(str(word.tag_id), "")
        word.document_id, word.document = document.pk, document.name
        word.sentence, word.position = token.sentence.position + 1, token.position + 1
        question = Question(project_id=audit.project_id, token_version=token.version, **same)
        question.decider_id = decider or None
        sample.words.append(word)
        sample.questions.append(question)
    return sample


def _copy(run: Run, audit: Audit, file: IO[bytes]) -> Sample:
    """Call inside `one_moment`."""
    project = Project.objects.select_related("model").get(pk=audit.project_id)
    audit.frozen = timezone.now()
    uploads = exporting.ready_uploads(project, without_gold=not audit.with_gold)
    if not uploads:
        raise FormatError("The project has no files to release.")
    export = Export(uploads, format=audit.format or None, remarks=audit.remarks)
    paths = _write_files(run, export, file)
    released = visible_documents(project.pk).filter(upload__intake=None)
    documents = released if audit.with_gold else released.filter(upload__gold=False)
    audit.facts = facts.of(project, documents, export)
    audit.tag_names = {str(tag.pk): tag.label for tag in project.tags.all()}
    audit.words = audit.facts["words"]["all"]
    audit.size = min(audit.size, audit.words)
    run.note(FILES_SHARE)
    return _sample(audit, documents.only("upload", "name").in_bulk(), paths)


def _is_whole(sample: Sample) -> bool:
    """Until its questions exist, nothing keeps a sampled word from being split or joined."""
    ids = [word.token_id for word in sample.words]
    return Token.objects.filter(pk__in=ids).count() == len(ids)


def freeze(run: Run) -> None:
    """Correctors work on meanwhile: everything is read from one snapshot of the database."""
    if (audit := run.project.audits.filter(stage=Audit.Stage.FREEZING).first()) is None:
        return
    search.refresh(run.project)  # Beforehand, as SQLite's log grows while a snapshot is open.
    with TemporaryFile() as file:
        with one_moment():
            sample = _copy(run, audit, file)
        with archives.stored(audit, file) as name, run.step(1):
            if not _is_whole(sample):
                raise Unfinished
            SampledWord.objects.bulk_create(sample.words)
            Question.objects.bulk_create(sample.questions)
            audit.frozen_copy = name
            audit.move_to(Audit.Stage.JUDGING)
            run.end()
