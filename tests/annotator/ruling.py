"""A small project for rules and classes, and a model whose every answer is known."""

import numpy as np

from annotator.crossing.results import Guess
from annotator.crossing.results import store as store_crossing
from annotator.jobs.models import Job
from annotator.review import rescoring
from annotator.rules import scoring
from annotator.training import tagging
from annotator.training.actions import put_in_use
from corpora.models import ModelVersion, Token
from corpora.prediction import Prediction
from taggers.tagged import Candidate
from tests.building import by_form, conllu, store, tag, tagged, url, work
from tests.building_once import build_once

ADP, NUM = "ADP\tIN\t_", "NUM\tCD\t_"
SING, PLUR, VERB = "NOUN\tNN\tNumber=Sing", "NOUN\tNNS\tNumber=Plur", "VERB\tVB\t_"
VERBS = ["go", "be", "do", "see", "say", "eat", "ask", "try", "pay", "sit", "win", "buy"]
AFTER_TO = '"to" @[upos="NOUN"]'


class ByForm:
    """Like any tagger here it takes a word for a noun, unless it knows better."""

    tags = [ADP, NUM, SING, PLUR, VERB]
    helpers = ()
    known = {
        "to": {ADP: 0.999},
        "amid": {ADP: 0.97, VERB: 0.02},
        "fish": {SING: 0.6, VERB: 0.3},
        **{form: {NUM: 0.95} for form in ("12", "٧", "七", "XIV", "two", "lots")},
    }

    def _offers(self, form):
        chances = self.known.get(form, {SING: 0.98})
        return [
            Candidate(value, self.lemmas([form], [value])[0], p) for value, p in chances.items()
        ]

    def lemmas(self, forms, tags):
        return [f + "-v" * (t == VERB) for f, t in zip(forms, tags, strict=True)]

    def tag(self, sentences):
        offers = [self._offers(form) for sentence in sentences for form in sentence.forms]
        doubt = np.array([1 - first.probability for first, *_ in offers])
        return tagged(offers, doubt, doubt, doubt / 2, doubt / 2)

    def best_allowed(self, sentences, blocking):
        forms = [form for sentence in sentences for form in sentence.forms]
        return [
            next(
                value
                for value in [*self.known.get(form, ()), SING, *self.tags]
                if not row[self.tags.index(value)]
            )
            for form, row in zip(forms, blocking(forms), strict=True)
        ]


def new_model(project):
    sizes = {"gold_words": 0, "decided_words": 0, "calibration_words": 5000}
    number = project.versions.count() + 1
    put_in_use(
        ModelVersion.objects.create(project=project, number=number, has_lemmas=True, **sizes)
    )
    project.refresh_from_db()
    tag_again()


def tag_again():
    work(Job.Kind.TAG)


def build(project, monkeypatch, *sentences):
    """Gives the text's tokens by form. The gold has 12 verbs and 2 nouns after “to”."""
    for module in (tagging, rescoring):
        monkeypatch.setattr(module, "load_model", lambda version: ByForm())
    monkeypatch.setattr(scoring, "STRETCH", 3)
    build_once(_store_and_tag, project, sentences)
    return by_form(project.tokens.filter(sentence__document__upload__gold=False))


def _store_and_tag(project, sentences):
    gold = [f"to/to/ADP/IN {verb}/v/VERB/VB" for verb in VERBS]
    gold += ["to/to/ADP/IN school/school/NOUN/NN/Number=Sing"] * 2
    gold += ["two/two/NUM/CD sheep/sheep/NOUN/NNS/Number=Plur"]
    store(project, conllu(*gold), "gold.conllu", gold=True)
    store(project, conllu(*sentences))
    project.rule = "fixed"
    project.save()
    new_model(project)


def cross(project, whole=None):
    """Store what the model says of the gold, as cross-validation would."""
    guesses = {
        token.pk: [Guess(tag(project, t).pk, *rest) for t, *rest in ByForm()._offers(token.form)]
        for token in project.tokens.filter(state=Token.State.GOLD)
    }
    store_crossing(project, guesses, whole)


def write_rule(manager, project, pattern=AFTER_TO, new="VERB", **more):
    response = manager.post(url("rules", project), {"pattern": pattern, "new": new} | more)
    assert response.status_code == 302, response.context["form"].errors
    return project.rules.last()


def switch(manager, rule, on=True):
    manager.post(url("switch-rule", rule.project, rule.pk), {"on": ""} if on else {})
    tag_again()
    rule.refresh_from_db()
    return rule


def declare(manager, project, tags, pattern=""):
    response = manager.post(url("new-word-class", project), {"tags": tags, "pattern": pattern})
    assert response.status_code == 302, response.context["form"].errors
    tag_again()
    return project.word_classes.last()


def stored(project):
    return list(project.tokens.order_by("pk").values_list("state", *Prediction._fields))
