"""The job that reads helpers' files and measures how much of the text they cover."""

import io
from collections.abc import Callable
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Sum

from annotator.helpers.actions import discard, put_to_work, text_size
from annotator.jobs.models import Job
from annotator.jobs.running import Run, Unfinished
from corpora import versions
from corpora.formats import FormatError, open_bytes, unpack
from corpora.formats.outputs import read_output
from corpora.helpers import loaded
from corpora.models import Helper, HelperFile, Project, unique_path
from corpora.stored_files import delete_on_commit
from corpora.tagset import label
from corpora.training_data import chunk_ids, forms_in
from taggers import model_file
from taggers.helping.helpers import as_helper, covered, with_tags
from taggers.model import ModelError
from taggers.sentence import Sentence, word_count

# A worker keeps a helper's output in memory, at about 100 bytes a word.
MOST_WORDS = 5_000_000
# Of about 1,000 words each. Coverage is measured on an even sample of larger texts.
_CHUNKS_MEASURED = 100
_TAGS_SHOWN = 3


def _copy_model(row: HelperFile, content: io.BytesIO) -> None:
    if (source := row.helper.source) is None or (version := source.model) is None:
        raise FormatError(f"{row.helper.name} no longer has a model.")
    try:
        model = as_helper(versions.load_model(version))
        model.tag([Sentence.untagged(["."])])  # Its encoder may be gone.
    except (ModelError, FileNotFoundError) as error:
        cause = error if isinstance(error, ModelError) else "Its model’s file is lost."
        raise FormatError(str(cause), file=source.name) from error
    model.save(content)
    row.name, row.words = f"Model {version.number}", version.gold_words + version.decided_words


def _index_output(row: HelperFile, content: io.BytesIO) -> None:
    with row.file.open("rb") as file:
        output = read_output(open_bytes(*member) for member in unpack(row.name, file.read()))
    earlier = row.helper.files.aggregate(words=Sum("words", default=0))["words"]
    if earlier + len(output) > MOST_WORDS:
        raise FormatError(f"a helper’s files may hold {MOST_WORDS:,} words in all", file=row.name)
    model_file.write(content, output.contents())
    row.words = len(output)
    row.examples = " · ".join(map(label, output.commonest_tags(_TAGS_SHOWN)))


def _prepare(run: Run, row: HelperFile, progress: float) -> None:
    project, content, files = run.project, io.BytesIO(), run.project.helper_files
    (_copy_model if row.helper.is_model else _index_output)(row, content)
    name = default_storage.save(unique_path(row, ""), ContentFile(content.getvalue()))
    try:
        with run.step(progress):
            waiting = files.filter(pk=row.pk, ready=False)
            found = {"name": row.name, "words": row.words, "examples": row.examples}
            if not waiting.update(ready=True, file=name, **found):
                return
            if row.helper.is_model:  # Its tags may mean something else than the last copy's did.
                discard(project, row.helper.files.exclude(pk=row.pk))
                project.helpers.filter(pk=row.helper_id).update(key=uuid4())
            else:
                delete_on_commit(str(row.file))
            put_to_work(project, row.helper)
    finally:
        if not files.filter(file=name).exists():
            default_storage.delete(name)


def _sample(project: Project, *, gold: bool) -> list[Sentence]:
    chunks = chunk_ids(project, gold=gold)
    return forms_in(chunks[:: len(chunks) // _CHUNKS_MEASURED + 1])


def _share(row: Helper, sentences: list[Sentence], *, gold: bool) -> float | None:
    if not sentences or (helper := loaded(row)) is None:
        return None
    if row.is_model and not gold:
        return 1
    return covered(with_tags([helper], sentences), 0) / word_count(sentences)


def _measure(run: Run) -> None:
    project, size = run.project, text_size(run.project)
    gold, others = _sample(project, gold=True), _sample(project, gold=False)
    for row in list(project.helpers.all()):
        shares = _share(row, gold, gold=True), _share(row, others, gold=False)
        with run.step(0.9):
            project.helpers.filter(pk=row.pk).update(
                gold_share=shares[0], other_share=shares[1], measured=size
            )


def prepare_helpers(run: Run) -> None:
    """A file that cannot be read is dropped, and costs the others nothing."""
    project, errors = run.project, {}
    waiting = list(project.helper_files.filter(ready=False).select_related("helper").order_by("pk"))
    for number, row in enumerate(waiting, 1):
        try:
            _prepare(run, row, 0.7 * number / len(waiting))
        except FormatError as error:
            errors[row.pk] = str(error)
        except FileNotFoundError:
            if project.helper_files.filter(pk=row.pk).exists():  # Or else it was removed meanwhile.
                errors[row.pk] = f"{row.name}: the file is lost; upload it again"
    _measure(run)
    if errors:
        with run.step(1):
            if run.mine.filter(again=True).exists():
                raise Unfinished  # A job that followed this one would hide its errors.
            discard(project, project.helper_files.filter(pk__in=errors))
            run.end(Job.State.FAILED, " – ".join(errors.values()))


HANDLERS: dict[str, Callable[[Run], None]] = {Job.Kind.HELP: prepare_helpers}
