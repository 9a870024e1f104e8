import io

import numpy as np
import pytest

from taggers.evaluation import evaluate
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.training import train
from taggers.updating import update
from tests.taggers.synthetic import Language, checked_at, partly_checked, sentence, untagged

LANGUAGE = Language(noise=0.08)
GOLD, TEXT = LANGUAGE.sentences(200), LANGUAGE.sentences(300, seed=1)
NOUN = "N\tCase=0|Gender=0|Number=0"


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def model():
    return train(GOLD).model


def with_word(whole, form, tag, lemma):
    """The sentence with another third word, which alone is checked."""
    columns = ([*c[:2], x, *c[3:]] for c, x in zip(whole, (form, tag, lemma), strict=False))
    return checked_at(Sentence(*columns), {2})


def test_a_few_answers_settle_the_like_cases(model):
    cases = [with_word(s, "Zork", NOUN, "zorkus") for s in TEXT if s.tags[2] == NOUN]
    assert model.tag(untagged(cases[3:])).doubt[2::9].min() > 0.5
    tagged = update(model, GOLD + cases[:3]).tag(untagged(cases[3:]))
    assert set(zip(*(column[2::9] for column in tagged.best()), strict=True)) == {(NOUN, "zorkus")}
    assert np.median(tagged.doubt[2::9]) < 0.3


def test_a_new_tag_is_learned_and_the_old_ones_are_kept(model):
    cases = [with_word(s, "!", "AAA\tCase=0", "!") for s in TEXT[:20]]
    updated = update(model, GOLD + cases[:10])
    assert set(updated.tag(untagged(cases[10:])).best()[0][2::9]) == {"AAA\tCase=0"}
    assert evaluate(updated, TEXT).tags > evaluate(model, TEXT).tags - 0.01


def test_an_undone_answer_leaves_the_lexicon(model):
    case = with_word(TEXT[0], "Zork", NOUN, "zorkus")
    undone = update(update(model, [*GOLD, case]), GOLD).tag(untagged([case]))
    assert not undone.known[2]
    assert undone.best()[1][2] != "zorkus"


def test_doubt_rises_when_answers_show_more_errors_than_it_expected(model):
    noisier = Language(noise=0.35)
    answers, text = partly_checked(noisier.sentences(400, seed=2)), noisier.sentences(300, seed=3)
    without, after = (
        evaluate(update(model, GOLD + answers, reviewed=reviewed), text)
        for reviewed in ([], answers)
    )
    assert without.expected_tag_errors < 0.65 * without.tag_errors
    assert after.expected_tag_errors > 0.75 * after.tag_errors


def test_errors_that_were_sought_out_do_not_raise_every_doubt(model):
    found = [with_word(s, "ba", NOUN, "ba") for s in TEXT[:40]]
    asked = partly_checked(TEXT[40:60])
    scores = evaluate(update(model, GOLD + found + asked, reviewed=asked), TEXT)
    assert scores.expected_tag_errors < 1.4 * scores.tag_errors


def test_answers_already_learned_do_not_calibrate_again(model):
    answers = partly_checked(TEXT)
    first = update(model, GOLD + answers, reviewed=answers)
    second = update(first, GOLD + answers, reviewed=answers)
    fits = [m.calibration.fits["tag_wrong"].weights for m in (model, first, second)]
    assert fits[0].tolist() != fits[1].tolist() == fits[2].tolist()


def test_a_stored_model_is_updated_as_the_one_in_memory(model):
    sentences, loaded = GOLD + partly_checked(TEXT[:50]), Model.load(io.BytesIO(saved(model)))
    assert saved(update(loaded, sentences)) == saved(update(model, sentences))


@pytest.mark.parametrize(
    ("sentences", "untagged_words"),
    [
        (GOLD + TEXT, 0),
        (GOLD, 1000),
        ([s for s in GOLD if NOUN not in s.tags], 0),
        ([s._replace(lemmas=[None] * 9) for s in GOLD], 0),
        ([sentence("nothing checked")], 0),
        ([], 0),
    ],
    ids=["much more gold", "new text", "a tag gone", "lemmas gone", "nothing checked", "nothing"],
)
def test_large_changes_call_for_training_afresh(model, sentences, untagged_words):
    assert update(model, sentences, untagged_words=untagged_words) is None
