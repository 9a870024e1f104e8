import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from taggers import model as model_module
from taggers.sentence import Sentence
from taggers.training import train
from tests.support import ROOT
from tests.taggers.synthetic import sentence, untagged

TINY = [
    sentence("The/DET/the dogs/NOUN/dog walk/VERB/walk ./PUNCT/."),
    sentence("We/PRON/we walk/VERB/walk the/DET/the dogs/NOUN/dog ./PUNCT/."),
    sentence("The/DET/the walk/NOUN/walk was/AUX/be long/ADJ/long ./PUNCT/."),
    sentence("Ann/PROPN/Ann went/VERB/go home/ADV/home ./PUNCT/."),
]


@pytest.fixture(scope="module")
def tiny():
    """Three copies, since a sentence is learned through a lexicon that leaves it out."""
    return train(TINY * 3).model


def test_overfits_a_tiny_set(tiny):
    tags, lemmas = tiny.tag(untagged(TINY)).best()
    assert tags == [tag for s in TINY for tag in s.tags]
    assert lemmas == [lemma for s in TINY for lemma in s.lemmas]


def test_the_best_allowed_tag_wins_and_any_tag_has_a_lemma(tiny):
    def best(blocked):
        def blocking(forms):
            return np.array([[(form, tag) in blocked for tag in tiny.tags] for form in forms])

        return tiny.best_allowed(untagged(TINY[:1]), blocking)

    assert best(set()) == TINY[0].tags
    assert best({("walk", "VERB")})[2] == "NOUN"
    # Also one that the word was never seen with, and that pruning would have dropped.
    assert best({(".", tag) for tag in tiny.tags if tag != "AUX"})[3] == "AUX"
    assert tiny.lemmas(["dogs", "went", "dogs"], ["NOUN", "VERB", "NOUN"]) == ["dog", "go", "dog"]


def test_one_sentence_is_enough_to_tag_it_back():
    assert train(TINY[3:]).model.tag(untagged(TINY[3:])).best() == TINY[3][1:3]


def test_gives_the_same_in_a_batch_as_alone(noisy_trained, noisy_text):
    model, text = noisy_trained.model, [*untagged(noisy_text[:30]), *TINY, *noisy_text[30:35]]
    together, alone = model.tag(text), [model.tag([s]) for s in text]
    assert together.candidates() == [word for one in alone for word in one.candidates()]
    for name in ("doubt", "tag_doubt", "lemma_doubt", "rival"):
        assert getattr(together, name).tolist() == [x for one in alone for x in getattr(one, name)]


def test_long_input_is_tagged_in_pieces_with_the_same_result(
    noisy_trained, noisy_text, monkeypatch
):
    whole = noisy_trained.model.tag(untagged(noisy_text))
    monkeypatch.setattr(model_module, "_BATCH_WORDS", 1000)
    assert noisy_trained.model.tag(untagged(noisy_text)).candidates() == whole.candidates()


def test_threads_may_share_a_model(noisy_trained, noisy_text):
    with ThreadPoolExecutor(2) as pool:
        first, *others = pool.map(noisy_trained.model.tag, [untagged(noisy_text)] * 4)
    assert all(np.array_equal(other.doubt, first.doubt) for other in others)


def test_doubts_and_candidates_agree(noisy_trained, noisy_text):
    tagged = noisy_trained.model.tag(untagged([*noisy_text[:200], *TINY]))
    assert (tagged.doubt >= np.maximum(tagged.tag_doubt, tagged.lemma_doubt)).all()
    assert (tagged.rival <= tagged.tag_doubt).all()
    assert tagged.rival.max() > 0.2
    words = zip(tagged.candidates(), *tagged.best(), tagged.doubt, strict=True)
    for candidates, tag, lemma, doubt in words:
        chances = [candidate.probability for candidate in candidates]
        assert candidates[0] == (tag, lemma, 1 - doubt)
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) <= 1
        assert len({candidate[:2] for candidate in candidates}) == len(candidates) <= 9


def test_listing_candidates_leaves_the_garbage_collector_on(tiny):
    tiny.tag(TINY).candidates()
    assert gc.isenabled()


def test_a_word_of_many_tags_gets_nine_candidates():
    model = train([sentence(f"x/T{number}") for number in range(30)]).model
    assert len(model.tag([sentence("x")]).candidates()[0]) == 9


@pytest.fixture(scope="module")
def agreeing():
    """Only the tag of `fish` tells the number of `swam`."""
    texts = ["fish/N+Sing swam/V+Sing", "fish/N+Plur swam/V+Plur", "fish/V+Inf swam/X+_"]
    return train([sentence(text) for text in texts] * 10).model


@pytest.mark.parametrize(
    ("known", "follows"), [("N+Sing", "V\tSing"), ("N+Plur", "V\tPlur"), ("V+", "X\t_")]
)
def test_a_known_tag_settles_its_neighbour(agreeing, known, follows):
    assert agreeing.tag([sentence(f"fish/{known} swam")]).best()[0][1] == follows


def test_a_known_tag_counts_even_if_the_word_never_had_it(agreeing):
    assert agreeing.tag([sentence("swam/N+Plur swam")]).best()[0] == ["N\tPlur", "V\tPlur"]


@pytest.mark.parametrize("given", ["fish/NEW+Sing", "fish/NEW+", "fish/N", "fish//lemma"])
def test_foreign_tags_and_given_lemmas_are_ignored(agreeing, given):
    plain = agreeing.tag([sentence("fish swam")]).candidates()
    assert agreeing.tag([sentence(f"{given} swam")]).candidates() == plain


@pytest.mark.parametrize("nothing", [[], [Sentence.untagged([])]])
def test_tags_nothing(tiny, nothing):
    tagged = tiny.tag(nothing)
    assert (tagged.best(), tagged.candidates(), tagged.doubt.shape) == (([], []), [], (0,))


@pytest.mark.parametrize(
    "forms",
    [["x" * 300], ["walk", "the", "dogs", "zzz"] * 500, ["", " ", "\0", "\ud800", "İß", "🙂"]],
    ids=["long word", "long sentence", "odd characters"],
)
def test_tags_and_learns_unusual_input(tiny, forms):
    tagged = tiny.tag([Sentence.untagged([]), Sentence.untagged(forms)])
    assert len(tagged) == len(forms)
    assert ((tagged.doubt > 0) & (tagged.doubt < 1)).all()
    tags, lemmas = [f"T{len(form)}" for form in forms], [f"{form}!" for form in forms]
    model = train([Sentence(forms, tags, lemmas)]).model
    assert model.tag([Sentence.untagged(forms)]).best() == (tags, lemmas)


def test_learns_a_script_without_case():
    model = train(
        [sentence(f"{noun}/N/{noun} が/P/が {verb}ます/V/{verb}る")
         for noun in ("猫", "犬", "鳥") for verb in ("食べ", "寝", "見")]
    ).model  # fmt: skip
    assert model.tag([sentence("馬 が 逃げます")]).best() == (
        ["N", "P", "V"],
        ["馬", "が", "逃げる"],
    )


def test_refuses_a_sentence_whose_columns_differ_in_length(tiny):
    with pytest.raises(ValueError, match="for each form"):
        tiny.tag([Sentence(["a", "b"], [None], [None, None])])


def test_a_saved_model_tags_alike_in_another_process(tiny, tmp_path):
    tiny.save(tmp_path / "model")
    program = (
        "import sys, pathlib; from taggers.model import Model; from taggers.sentence import *;"
        "model = Model.load(pathlib.Path(sys.argv[1]));"
        "print(model.tag([Sentence.untagged(['The', 'cats', 'walk'])]).candidates())"
    )
    command = [sys.executable, "-c", program, tmp_path / "model"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert printed == f"{tiny.tag([sentence('The cats walk')]).candidates()}\n"
