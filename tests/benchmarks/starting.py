"""Measures the ways to start with little or no gold data.

Run it with `make bench NAME=starting`. ARGS picks from: first lexicon frog. It needs ../shared.
"""

import os
import sys
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from uuid import uuid4

import django
import numpy as np

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.files.base import ContentFile  # noqa: E402
from django.core.management import call_command  # noqa: E402

from annotator.documents.actions import upload_file  # noqa: E402
from annotator.review.actions import decide  # noqa: E402
from annotator.review.desk import Desk  # noqa: E402
from annotator.review.queues import Queues  # noqa: E402
from annotator.review.seats import Seat  # noqa: E402
from annotator.training.tasks import retrain_if_due  # noqa: E402
from corpora.decisions import Act, Choice  # noqa: E402
from corpora.models import Project, Token  # noqa: E402
from corpora.projects import create_project  # noqa: E402
from corpora.tagset import add_tags  # noqa: E402
from taggers.evaluation import evaluate  # noqa: E402
from taggers.sentence import Sentence  # noqa: E402
from taggers.tags import fields  # noqa: E402
from taggers.training import train  # noqa: E402
from taggers.word_list import WordList  # noqa: E402
from tests.benchmarks.measuring import SMALL_TREEBANKS, treebank  # noqa: E402
from tests.benchmarks.report import Report  # noqa: E402
from tests.building import member, work  # noqa: E402
from tests.support import SHARED  # noqa: E402

DECISIONS = (1200, 2400)


def words(sentences):
    return [word for sentence in sentences for word in zip(*sentence[:3], strict=True)]


def opening(sentences, count):
    """The first sentences, with exactly this many words checked."""
    chosen = []
    for forms, tags, lemmas, *_ in sentences:
        open_ones = [None] * (len(forms) - count)
        chosen.append(Sentence(forms, [*tags[:count], *open_ones], [*lemmas[:count], *open_ones]))
        if (count := count - len(forms)) <= 0:
            break
    return chosen


def first(report):
    """A model of a few words against looking words up among them, from three starting points."""
    for size in (25, 50, 100):
        shares = []
        for name, start in ((name, start) for name in SMALL_TREEBANKS for start in (0, 300, 600)):
            text = treebank(name, "train")[start:]
            gold, later, seen = opening(text, size), text[40:120], defaultdict(Counter)
            for form, tag, _ in words(gold):
                seen[form.lower()].update([tag] if tag else [])
            tagged = train(gold).model.tag([Sentence.untagged(s.forms) for s in later])
            rights = []
            for (form, tag, _), offers in zip(words(later), tagged.candidates(), strict=True):
                looked_up = [tag for tag, _ in seen[form.lower()].most_common(1)]
                rights.append(
                    [[tag] == looked_up, offers[0].tag == tag, tag in [x.tag for x in offers]]
                )
            shares.append(np.mean(rights, axis=0))
        labels = "look-up right", "model right", "right tag among the candidates"
        for label, share in zip(labels, np.mean(shares, axis=0), strict=True):
            report.note(f"{size} words: {label}, %", 100 * share, ".0f")


def lexicon(report):
    """2,000 words of gold, and the rest of the training file as a word list."""
    for name in SMALL_TREEBANKS:
        text = treebank(name, "train")
        gold = opening(text, 2000)
        word_list = WordList.of(sorted(set(words(text[len(gold) :]))))
        without, with_it = (
            evaluate(train(gold, word_list=x).model, treebank(name, "test"))
            for x in (None, word_list)
        )
        for what in ("tags", "unknown_tags", "lemmas"):
            before, after = (100 * getattr(scores, what) for scores in (without, with_it))
            report.note(f"{name}: {what} without a lexicon, %", before, ".1f")
            report.check(f"{name}: {what} with one, %", after, ".1f", least=before)


def _truth(project):
    """The treebank's XPOS and lemma by token. Where the words differ, Frog counts as right."""
    gold = [(f, f"\t{fields(tag)[1]}\t", lemma) for f, tag, lemma in words(treebank("nl", "test"))]
    rows = list(project.tokens.order_by("pk").values_list("pk", "form", "tag", "lemma"))
    ids = add_tags(project.pk, {tag for _, tag, _ in gold})
    project.tags.update(status="accepted")
    truth = {pk: (tag, lemma) for pk, _, tag, lemma in rows}
    matcher = SequenceMatcher(None, [row[1] for row in rows], [word[0] for word in gold])
    for ours, theirs, size in matcher.get_matching_blocks():
        for row, (_, tag, lemma) in zip(rows[ours:], gold[theirs : theirs + size], strict=False):
            truth[row[0]] = ids[tag], lemma
    return truth


def _estimate(report, project, truth):
    seen, label = Queues(project).outlook, f"after {project.decisions.count():,} decisions"
    rows = project.tokens.values_list("pk", "tag", "lemma")
    right = np.mean([truth[pk] == (tag, lemma) for pk, tag, lemma in rows])
    source = "Frog's" if seen.outside_words else "the model's"
    report.note(f"{label}, with {source} tags: right, %", 100 * right, ".1f")
    report.note(f"{label}: spot checks", seen.spot_checks, "d")
    report.note(f"{label}: likely estimate, %", 100 * (seen.likely_accuracy_now or np.nan), ".1f")
    report.note(f"{label}: cautious estimate, %", 100 * (seen.accuracy_now or np.nan), ".1f")
    report.note(f"{label}: still to review", seen.to_review, ",d")


def frog(report):
    """The application itself on Frog's output, with the treebank as the corrector."""
    call_command("migrate", verbosity=0)
    project, tab = create_project(Project(name="Frog")), uuid4()
    person = member(project, "corrector")
    content = ContentFile((SHARED / "formats/frog/nl-test.tagger-only.tsv").read_bytes())
    upload_file(project, "frog.tsv", content, gold=False, keeps_tags=True)
    work()
    truth = _truth(project)
    doubts = project.tokens.values_list("doubt", flat=True)
    report.note("Frog right by its own scores, %", 100 - np.mean(doubts) / 100, ".1f")
    for decisions in DECISIONS:
        while project.decisions.count() < decisions:
            items = Desk(Seat(project, person, "review")).hand_out(tab)
            assert items, "the queue is empty"
            for queue, _, pk in items:
                choice = Choice(pk, *truth[pk], Token.objects.get(pk=pk).version)
                decide(project, Act(person.pk, uuid4(), tab, queue), choice)
            retrain_if_due(project)
            work()
            project.refresh_from_db()
        _estimate(report, project, truth)
    result = project.uploads.get().comparison
    report.note("last comparison: Frog right, %", 100 * result.outside_accuracy, ".1f")
    report.note("last comparison: the model right, %", 100 * result.model_accuracy, ".1f")


if __name__ == "__main__":
    report = Report("starting")
    for part in (first, lexicon, frog):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part(report)
    sys.exit(report.finish())
