"""Cross-validation: its job, its schedule and its stored result."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from annotator.crossing import results
from annotator.crossing.results import Guess, held_out
from annotator.crossing.tasks import ask, cross_if_due, is_stale
from annotator.documents.actions import delete_documents
from annotator.jobs.models import Job
from corpora.models import Token
from taggers.crossing import FOLDS, deal
from taggers.sentence import Sentence
from tests.building import ADJ, NOUN, VERB, conllu, store, tag, work

SENTENCES = [f"the/the/DET/DT n{i}/n{i}/NOUN/NN runs/run/VERB/VB" for i in range(60)]


def crossings(project):
    return project.jobs.filter(kind=Job.Kind.CROSS).count()


def test_no_model_is_told_of_the_sentence_that_it_analyses(project, tokens, alice):
    store(project, conllu(*SENTENCES, *["the/the/DET/DT zork/zork/ADJ/JJ"] * 9), gold=True)
    store(project, conllu("the zork runs"), "text.conllu")
    decided = project.tokens.filter(state=Token.State.MACHINE).get(form="runs")
    alice.decide(decided, ADJ)
    assert ask(project)
    work(Job.Kind.CROSS)
    held = held_out(project)

    def guessed(**which):
        ids = list(project.tokens.filter(**which).values_list("pk", flat=True))
        rows = held.rows(ids)
        assert rows.min() >= 0
        return set(held.tags[rows]), set(held.lemmas[rows]), set(held.whole[rows])

    assert guessed(form="runs", state=Token.State.GOLD) == (
        {tag(project, VERB).pk},
        {"run"},
        {True},
    )
    assert guessed(pk=decided.pk) == ({tag(project, VERB).pk}, {"run"}, {False})
    # Its nine copies are held out together.
    assert guessed(form="zork", state=Token.State.GOLD)[0] == {tag(project, NOUN).pk}
    assert held.rows([tokens["a1"].pk, 0, 10**9]).tolist() == [-1, -1, -1]
    assert project.jobs.filter(kind=Job.Kind.CHECK, state="queued").exists()
    assert not ask(project)


def test_neighbours_share_a_fold():
    folds = np.array(deal([Sentence([f"w{i}"], ["X"], [None]) for i in range(400)]))
    assert np.bincount(folds).tolist() == [100] * FOLDS
    assert np.count_nonzero(np.diff(folds)) < 20


def test_with_nothing_to_learn_from_there_is_no_result_and_no_second_run(project):
    store(project, conllu(SENTENCES[0]), gold=True)
    assert not ask(project)
    store(project, conllu(*SENTENCES[:1] * 40), "repeats.conllu", gold=True)
    assert ask(project)
    work(Job.Kind.CROSS)
    assert project.jobs.get(kind=Job.Kind.CROSS).state == "done"
    assert held_out(project) is None
    assert not ask(project)


def test_a_result_is_stale_after_enough_decisions_or_gold(project, alice):
    store(project, conllu(*SENTENCES), gold=True)
    results.store(project, {})
    words = list(project.tokens.all())
    alice.batch(words[:19])
    assert not is_stale(project)
    alice.batch(words[19:20])
    assert is_stale(project)
    results.store(project, {})
    store(project, conllu(*SENTENCES[:7]), "more.conllu", gold=True)
    assert is_stale(project)


def test_a_result_is_stale_once_gold_is_replaced_by_as_much(project):
    store(project, conllu(*SENTENCES), gold=True)
    results.store(project, {})
    delete_documents(project, [project.documents.get().pk])
    store(project, conllu(*SENTENCES[::-1]), "mended.conllu", gold=True)
    work(Job.Kind.DELETE)
    assert (project.tokens.count(), is_stale(project)) == (180, True)


def test_the_schedule_waits_for_other_jobs_and_for_its_hours(project):
    store(project, conllu(*SENTENCES), gold=True)
    cross_if_due(project)
    assert crossings(project) == 0
    for expected in (1, 1):
        project.jobs.update(state=Job.State.CANCELLED)
        cross_if_due(project)
        assert crossings(project) == expected
    project.jobs.update(created=timezone.now() - timedelta(hours=project.check_hours))
    cross_if_due(project)
    assert crossings(project) == 2


def test_a_result_follows_merged_and_retired_tags(project, tokens):
    noun, verb, adj = (tag(project, value).pk for value in (NOUN, VERB, ADJ))
    guesses = [Guess(verb, "a", 0.5), Guess(noun, "a", 0.25), Guess(adj, "a", 0.125)]
    results.store(project, {tokens["a1"].pk: guesses, tokens["a2"].pk: guesses[2:]})
    rows = np.array([0, 0, -1])
    assert held_out(project).chance_of(rows, [noun, adj, adj]).tolist() == [0.25, 0.125, 0]
    project.tags.filter(pk=verb).update(status="replaced", successor=noun)
    project.tags.filter(pk=adj).update(status="retired")
    held = held_out(project)
    assert (held.tags.tolist(), held.tag_probabilities.tolist()) == ([noun, 0], [0.75, 0])
