"""A real project on a treebank, whose gold annotation plays the correctors.

Import it before any module that needs Django: it sets up a database of its own.
"""

import os
from uuid import uuid4

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402

from annotator.review.actions import decide_batch  # noqa: E402
from annotator.review.desk import Desk  # noqa: E402
from annotator.review.seats import Seat  # noqa: E402
from annotator.training.tasks import retrain_if_due  # noqa: E402
from corpora.decisions import Act, Choice  # noqa: E402
from corpora.formats import FORMATS, open_file  # noqa: E402
from corpora.models import Project, Token  # noqa: E402
from corpora.projects import create_project  # noqa: E402
from corpora.tagset import Names, add_tags  # noqa: E402
from tests.benchmarks.measuring import DATA  # noqa: E402
from tests.building import member, upload, work  # noqa: E402

# Of the training file, where settings are being chosen: the rest of it is the text.
GOLD_SHARE = 0.6


def _files(name, tuning):
    gold = open_file(DATA / name / "train.conllu").read_gold()
    if not tuning:
        return gold, open_file(DATA / name / "test.conllu").read_gold()
    cut = int(GOLD_SHARE * len(gold))
    return gold[:cut], gold[cut:]


class Scripted:
    """Trained on a treebank's training file, with its test file tagged and unchecked."""

    def __init__(self, name, *, tuning=False):
        call_command("migrate", verbosity=0)
        self.project = project = create_project(Project(name=f"{name} {uuid4()}"))
        self.person, self.tab = member(project, f"corrector-{project.pk}"), uuid4()
        gold, text = _files(name, tuning)
        upload(project, FORMATS["conllu"].render(gold, "gold"), "gold.conllu", gold=True)
        stored = upload(project, FORMATS["conllu"].render(text, "text"), "text.conllu")
        self.work()
        self.tokens = Token.objects.filter(sentence__document__upload=stored).order_by("pk")
        words = [
            word for passage in text for word in zip(passage.tags, passage.lemmas, strict=True)
        ]
        # The Spanish test file has no XPOS, and the training file has one.
        names = Names(project.pk)
        known = {value: names.nearest(value) for value in {tag for tag, _ in words}}
        ids = add_tags(project.pk, {value for value, tag in known.items() if not tag})
        ids |= {value: tag.pk for value, tag in known.items() if tag}
        project.tags.update(status="accepted")
        # The right tag id and lemma, by token id.
        pairs = zip(self.tokens.values_list("pk", flat=True), words, strict=True)
        self.truth = {pk: (ids[tag], lemma or "") for pk, (tag, lemma) in pairs}

    def work(self):
        work()
        self.project.refresh_from_db()

    def wrong(self):
        """The ids of the text's tokens with a wrong tag, and of those with a wrong lemma."""
        rows = list(self.tokens.values_list("pk", "tag", "lemma"))
        tags = {pk for pk, tag, _ in rows if tag != self.truth[pk][0]}
        return tags, {pk for pk, _, lemma in rows if self.truth[pk][1] not in ("", lemma)}

    def decide(self, token_ids, queue="review"):
        """Give these tokens their right analysis."""
        rows = Token.objects.filter(pk__in=token_ids).values_list("pk", "version", "doubt")
        model = self.project.model.number
        choices = [
            Choice(pk, *self.truth[pk], version, doubt, model) for pk, version, doubt in rows
        ]
        decide_batch(self.project, Act(self.person.pk, uuid4(), self.tab, queue), choices)

    def review(self, decisions=None):
        """Work through the review queue, with its retraining, until it is empty or so far."""
        while decisions is None or self.project.decisions.count() < decisions:
            items = Desk(Seat(self.project, self.person, "review")).hand_out(self.tab)
            if not items:
                return
            for queue in {item.queue for item in items}:
                self.decide([item.token_id for item in items if item.queue == queue], queue)
            retrain_if_due(self.project)
            self.work()
