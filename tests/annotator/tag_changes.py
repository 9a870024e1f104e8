"""Changing a tagset as a manager does, and a model whose every word is known."""

import numpy as np

from annotator.jobs.models import Job
from annotator.tagsets.history import history_of
from corpora import candidates, ledger, pretagging, training_data
from corpora.formats.base import TAG_COLUMNS
from corpora.models import ModelVersion, Tag
from corpora.reading import accepted_tags
from corpora.tagset import assignable
from tests.building import (
    tagged,
    url,
    work,
)


def columns(value, suffix=""):
    pairs = zip(TAG_COLUMNS, value.split("\t"), strict=True)
    return {name + suffix: field for name, field in pairs if field}


def preview(manager, project, kind, value=None, **fields):
    arguments = [project.tags.get(value=value).pk] if value else []
    return manager.post(
        url("load-tags" if kind == "load" else f"{kind}-tag", project, *arguments), fields
    )


def refusal(response):
    return " ".join(response.context["form"].non_field_errors())


def confirm(manager, shown):
    assert "preview" in shown.context, shown.context["form"].errors
    return manager.post(shown.request["PATH_INFO"], shown.context["previewed"] | {"apply": ""})


def begin(manager, project, kind, value=None, **fields):
    assert confirm(manager, preview(manager, project, kind, value, **fields)).status_code == 302


class Changes:
    """Each act is previewed and applied, and then its job is run."""

    def __init__(self, manager, project):
        self.manager, self.project, self.wait = manager, project, True

    def __call__(self, kind, value=None, **fields):
        begin(self.manager, self.project, kind, value, **fields)
        if self.wait:
            work(Job.Kind.TAGSET)

    def rename(self, old, new, **more):
        self("rename", old, **columns(new), **more)

    def merge(self, old, into):
        self("merge", old, into=self.project.tags.get(value=into).pk)

    def split(self, old, *new, **more):
        for row, value in enumerate(new, 1):
            more |= columns(value, f"-{row}")
        self("split", old, **more)


def offers(packed):
    return [(Tag.objects.get(pk=x.tag_id).value, x.percent) for x in candidates.unpack(packed)]


class Fixed:
    """A model that gives every word the same tags, with these probabilities."""

    helpers = ()

    def __init__(self, chances):
        self.chances, self.tags, self.heard = chances, list(chances), []

    def tag(self, sentences):
        self.heard = [tag for sentence in sentences for tag in sentence.tags if tag]
        forms = [form for sentence in sentences for form in sentence.forms]
        first, second, *_ = *self.chances.values(), 0
        doubt = np.full(len(forms), 1 - first)
        offered = [[(t, form, p) for t, p in self.chances.items()] for form in forms]
        return tagged(offered, doubt, doubt, doubt * 0, np.full(len(forms), second))

    def predict(self, project, version=None):
        history = history_of(version or project.model)
        return pretagging.predict(self, project.tokens.all(), accepted_tags(project.pk), history)

    def retag(self, project, version=None):
        apply_all(project, self.predict(project, version), version)


def apply_all(project, predictions, version=None):
    for chunk in pretagging.taggable_chunks(project):
        with ledger.writing(project.pk):
            pretagging.apply(chunk, version or project.model, predictions)


NAME, MASS, COUNT = "NOUN\tN\t", "NOUN\tNM\t", "NOUN\tNC\t"


def waiting(project):
    return set(project.jobs.filter(state=Job.State.QUEUED).values_list("kind", flat=True))


def learned(project):
    sentences = training_data.gold_sentences(project) + training_data.decided_sentences(project)
    return {form: tag for s in sentences for form, tag in zip(s.forms, s.tags, strict=True) if tag}


def flagged(project):
    return sorted(project.flags.filter(open=True).values_list("token__form", flat=True))


def in_use(project):
    return {tag.value for tag in assignable(project)}


def fresh(token):
    token.refresh_from_db()
    return token


def newer_model(project, **values):
    sizes = {"gold_words": 0, "decided_words": 0, "calibration_words": 0, "has_lemmas": True}
    return ModelVersion.objects.create(
        project=project, number=project.versions.count() + 1, **sizes, **values
    )
