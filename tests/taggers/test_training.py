import io
import tracemalloc

import pytest

from corpora.formats import read_gold
from taggers.evaluation import evaluate
from taggers.holding_out import choose_folds, sentence_key
from taggers.model import ModelError
from taggers.sentence import Sentence
from taggers.training import train
from tests.support import SHARED, needs_shared
from tests.taggers.synthetic import Language, checked_at, partly_checked, sentence, untagged

LANGUAGE = Language()
GOLD, TEST = LANGUAGE.sentences(100), LANGUAGE.sentences(200, seed=1)


@pytest.fixture(scope="module")
def reports():
    return []


@pytest.fixture(scope="module")
def trained(reports):
    return train(GOLD, progress=reports.append)


def model_bytes(trained):
    trained.model.save(file := io.BytesIO())
    return file.getvalue()


def test_the_same_data_and_seed_give_the_same_model(trained):
    assert model_bytes(trained) == model_bytes(train(GOLD)) != model_bytes(train(GOLD, seed=2))


@pytest.mark.parametrize(
    "sentences", [[], [Sentence.untagged([])], [sentence("a b//lemma")], [sentence("a/++")]]
)
def test_refuses_to_train_on_nothing(sentences):
    with pytest.raises(ModelError, match="nothing to train on"):
        train(sentences)


def test_one_word_is_enough_but_earns_no_trust():
    model, scores, held_out, _ = train([sentence("word/X/word")])
    assert (model.tags, model.calibration_words, scores, held_out) == (["X"], 0, None, {})
    tagged = model.tag([sentence("word other")])
    assert tagged.best() == (["X", "X"], ["word", "other"])
    assert tagged.tag_doubt[1] > 0.5


def test_progress_rises_to_one(trained, reports):
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)
    assert len(set(reports)) > 20


@pytest.mark.usefixtures("one_trial")
def test_progress_can_cancel():
    def cancel(done):
        if done > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(GOLD, progress=cancel)


@pytest.mark.usefixtures("one_trial")
def test_learns_from_sentences_with_one_checked_word():
    corrections = partly_checked(LANGUAGE.sentences(1500, seed=2))
    assert evaluate(train(GOLD[:3]).model, TEST).tags < 0.8
    assert evaluate(train(GOLD[:3] + corrections).model, TEST).tags > 0.97


@pytest.mark.usefixtures("one_trial")
def test_learns_from_corrections_alone():
    trained = train(partly_checked(LANGUAGE.sentences(1500, seed=2)))
    assert evaluate(trained.model, TEST).tags > 0.97
    assert (trained.scores, trained.held_out) == (None, {})


@pytest.mark.usefixtures("one_trial")
def test_unchecked_words_do_not_become_known():
    model = train([*GOLD, *[sentence("novel ba/P+Case=0")] * 50]).model
    assert model.tag([sentence("novel ba")]).known.tolist() == [False, True]


@pytest.mark.usefixtures("one_trial")
def test_one_correction_becomes_a_candidate():
    model = train([*LANGUAGE.sentences(400), sentence("di ba/RARE+_/odd bo")]).model
    candidates = model.tag([Sentence.untagged(["ba", *TEST[0].forms[1:]])]).candidates()[0]
    assert candidates[0][:2] == ("P\tCase=0", "ba")
    assert ("RARE\t_", "odd") in [candidate[:2] for candidate in candidates]


def test_partial_tags_teach_their_field_and_are_never_assigned():
    full = [sentence("big/A+Pos dogs/N+Plur"), sentence("dogs/N+Plur bark/V+Pres")] * 5
    model = train(full + [sentence(f"{word}/V+") for word in ("frogs", "hogs", "logs")] * 5).model
    assert model.tags == ["A\tPos", "N\tPlur", "V\tPres"]
    assert model.tag([sentence("frogs")]).best()[0] == ["V\tPres"]


@pytest.mark.usefixtures("one_trial")
def test_learns_over_a_thousand_tags_in_bounded_memory():
    language = Language(cases=24, genders=14)
    sentences = language.sentences(700)
    tracemalloc.start()
    model = train(sentences).model
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(model.tags) > 1000
    assert evaluate(model, language.sentences(200, seed=1)).tags > 0.9
    assert peak < 400e6


def test_the_final_model_knows_the_held_out_sentences_too(trained):
    assert trained.held_out
    assert trained.model.tag(untagged(GOLD)).known.all()


def test_scores_come_from_held_out_sentences(noisy_trained):
    _, scores, held_out, _ = noisy_trained
    assert scores.unknown_tags is not None
    assert scores.tag_errors > 0
    assert [sum(x) for x in zip(*held_out.values(), strict=True)] == [
        scores.words,
        scores.tag_errors,
    ]


def test_corrections_are_not_scored():
    corrections = [checked_at(s, range(8)) for s in TEST]
    assert train(GOLD + corrections).held_out.keys() == set(map(sentence_key, GOLD))


def test_repeated_sentences_are_held_out_together(trained):
    once, twice = trained.scores, train(GOLD + GOLD).scores
    assert twice.words == once.words
    assert twice.unknown_tags is not None


@pytest.mark.usefixtures("one_trial")
def test_a_corpus_that_repeats_itself_still_teaches_unknown_words():
    assert evaluate(train(GOLD[:40] * 5).model, TEST).unknown_tags > 0.85


@pytest.mark.usefixtures("one_trial")
def test_text_without_sentence_breaks_is_learned_as_well(noisy_language, noisy_text):
    sentences = noisy_language.sentences(300)
    unbroken = Sentence(*([x for s in sentences for x in s[column]] for column in range(3)))
    split, joined = (evaluate(train(x).model, noisy_text).tags for x in (sentences, [unbroken]))
    assert joined > split - 0.01


def test_appending_keeps_sentences_in_their_folds():
    sentences = LANGUAGE.sentences(6000)
    corrections = partly_checked(TEST)
    before, after = choose_folds(sentences[:4000]), choose_folds(corrections + sentences)
    assert len(before[0]) > 500
    assert before[0].keys() <= after[0].keys()


def test_a_large_corpus_holds_out_a_few_thousand_sentences_once():
    folds = choose_folds([sentence(f"w{i}/X a/X b/X c/X d/X") for i in range(40_000)])
    assert [len(fold) for fold in folds] == [4000]


@needs_shared
def test_beats_udpipe_on_swedish_and_knows_its_errors():
    model = train(read_gold(SHARED / "data/sv/train.conllu")).model
    scores = evaluate(model, read_gold(SHARED / "data/sv/test.conllu"))
    assert scores.tags > 0.8849
    assert scores.lemmas > 0.9374
    assert scores.expected_errors == pytest.approx(scores.errors, rel=0.25)
