"""Taking another project's model, with all that is needed to go on without that project."""

import gzip
import json

from django.core.files.base import ContentFile

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.starting.entries import adding_entries
from annotator.tagsets.history import history_of
from annotator.training.actions import learnable_words, put_in_use
from corpora import lexicon, training_data, versions
from corpora.formats.base import TAG_COLUMNS, FormatError, filled_columns
from corpora.importing import gold_tokeniser
from corpora.models import ModelVersion, Project, Tag
from corpora.reading import accepted_tags
from corpora.stored_files import drop
from corpora.succession import Succession
from corpora.tagset import Names, columns_in_use
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.training import Trained

_UNSETTLED = (Tag.Status.PROPOSED, Tag.Status.IMPORTING)


def borrowed_sentences(project: Project) -> list[Sentence]:
    """Under today's tags. A word whose tag was split or retired here no longer has one."""
    loan = project.loans.exclude(file="").first()
    if loan is None:
        return []
    with loan.file.open("rb") as file:
        rows = json.loads(gzip.decompress(file.read()))
    taken = project.versions.filter(verdict=ModelVersion.Verdict.BORROWED).latest("pk")
    names = Succession(project.pk, history_of(taken)).names_today(accepted_tags(project.pk))
    return [Sentence(forms, list(map(names.get, tags)), lemmas) for forms, tags, lemmas in rows]


def objection(project: Project, source: Project) -> str | None:
    """Why this project could not use the source's tags."""
    ours, theirs = columns_in_use(project), columns_in_use(source)
    if set(ours) <= set(theirs):
        return None
    return (
        f"The tags of {source.name} fill {' and '.join(theirs)}, "
        f"but this project's fill {' and '.join(ours)}."
    )


def _bring_tags(project: Project, source: Project) -> None:
    """Every name that the model may use, with what it means. This project's own rows stand."""
    names, here = Names(project.pk), {tag.value: tag for tag in project.tags.all()}
    tags = source.tags.exclude(status__in=(*_UNSETTLED, Tag.Status.REJECTED))
    for tag in sorted(tags.select_related("successor"), key=lambda tag: bool(tag.successor)):
        known = names.same(tag.value) or (tag.successor and here[tag.successor.value])
        if tag.value not in here:
            successor = known and (known.successor or known)
            status = Tag.Status.REPLACED if successor else tag.status
            here[tag.value] = project.tags.create(
                value=tag.value, status=status, successor=successor
            )
        if not tag.successor:
            own = Tag.objects.filter(pk=here[tag.value].successor_id or here[tag.value].pk)
            own.filter(status__in=_UNSETTLED).update(status=tag.status)
            own.filter(description="").update(description=tag.description)
            own.filter(guideline="").update(guideline=tag.guideline)


def _copy_of_model(project: Project, source: Project, original: ModelVersion) -> ModelVersion:
    """Its scores and its calibration were measured on other text, and do not come along."""
    model = versions.load_model(original)
    model = model.unaided or model  # The source's outside helpers have not seen this text.
    copy = Model(model.analyser, model.calibration, gold_tokeniser(source), model.schooling)
    copy = copy.with_helpers(model.helpers)
    version = versions.new_version(project, Trained(copy, None, {}), [], [])
    version.verdict, version.encoder = ModelVersion.Verdict.BORROWED, original.encoder
    return version


def borrow(run: Run) -> None:
    project = run.project
    if (loan := project.loans.filter(file="").select_related("source").last()) is None:
        return
    if (source := loan.source) is None or (original := source.model) is None:
        raise FormatError(f"{loan.source_name} no longer has a model.")
    if cause := objection(project, source):
        raise FormatError(cause)
    own = training_data.gold_sentences(source) + training_data.decided_sentences(source)
    sentences = borrowed_sentences(source) + own
    run.report(0.3)
    content = gzip.compress(json.dumps([sentence[:3] for sentence in sentences]).encode(), 3)
    version = _copy_of_model(project, source, original)
    try:
        loan.file.save("sentences", ContentFile(content), save=False)
        with run.step(0.5):
            _bring_tags(project, source)
        ids = Names(project.pk).today
        rows = [(f, ids[tag].pk, lemma) for f, tag, lemma in lexicon.entries(source) if tag in ids]
        with adding_entries(run, rows, (0.5, 1)):
            drop(project.loans.exclude(pk=loan.pk))
            loan.words = versions.tagged_words(sentences)
            loan.save(update_fields=["file", "words"])
            versions.add(version)
            filled = {*project.tag_columns, *filled_columns(ids)}
            columns = [name for name in TAG_COLUMNS if name in filled]
            settings = {"tag_columns": columns, "encoder": original.encoder or project.encoder}
            recipe = project.recipe or versions.recipe_of(original).changes()
            Project.objects.filter(pk=project.pk).update(**settings, recipe=recipe)
            put_in_use(version)
            # The source's tagset may have changed in ways that its model has yet to learn.
            outdated = any(history_of(original))
            if outdated or learnable_words(project):
                request_job(project.pk, Job.Kind.TRAIN, quick=not outdated)
    except Exception:
        if not project.versions.filter(file=version.file.name).exists():
            version.file.delete(save=False)
            loan.file.delete(save=False)
        raise
