import io
import random
from dataclasses import replace

import pytest

from taggers.evaluation import evaluate
from taggers.lab import combinations, self_training
from taggers.lab.corpus import Corpus, Document
from taggers.model import Model, ModelError
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.self_training import draw
from taggers.sentence import length
from taggers.text import Text
from taggers.training import train
from taggers.updating import update
from tests.taggers.synthetic import sentence, untagged

_chance = random.Random(0)
WORDS = [("".join(_chance.choices("abcdefg", k=8)), _chance.choice("NV")) for _ in range(600)]
RECIPE = Recipe(("hmm",), self_training="natural")


def telling(words):
    """Sentences in which the word before shows what each word is."""
    return [sentence(f"{'the/D' if tag == 'N' else 'to/T'} {form}/{tag}") for form, tag in words]


def silent(words):
    return [sentence(f"and/C {form}/{tag}") for form, tag in words]


GOLD = [s for pair in zip(telling(WORDS[:200]), silent(WORDS[200:400]), strict=True) for s in pair]
TEXT, NEW = untagged(telling(WORDS[200:])) * 2, silent(WORDS[400:])


@pytest.fixture(scope="module")
def taught():
    return train(GOLD, unchecked=TEXT, recipe=RECIPE)


@pytest.fixture(scope="module")
def plain():
    return train(GOLD, recipe=replace(RECIPE, self_training=""))


def test_is_kept_where_it_gains_and_survives_saving(taught, plain):
    file = io.BytesIO()
    taught.model.save(file)
    assert (taught.lesson.kept, taught.lesson.words) == (True, 1600)
    assert evaluate(Model.load(file), NEW).tags > evaluate(plain.model, NEW).tags + 0.08


def test_machine_tags_count_as_nothing_checked_and_make_no_word_surer(taught, plain):
    assert taught.model.calibration_words == plain.model.calibration_words
    assert taught.held_out.keys() == plain.held_out.keys()
    assert taught.model.schooling.trained_on == 800
    assert not taught.model.tag(untagged(NEW)).known[1::2].any()
    ours, theirs = (x.model.analyser.analyse(Text.of(NEW)).beliefs for x in (taught, plain))
    surest = [x.probabilities[x.bounds[:-1]] for x in (ours, theirs)]
    assert (surest[0] <= surest[1] * 1.02).all()


def test_is_dropped_without_a_gain_and_no_teacher_has_seen_the_held_out_words():
    # Only a teacher that knew the held-out words could tag these.
    text = [sentence(f"and {form} and") for form, _ in WORDS[200:400]] * 2
    trained = train(GOLD, unchecked=text, recipe=RECIPE)
    assert (trained.lesson.kept, trained.model.analyser.pupil) == (False, None)
    assert "not kept: no clear gain" in trained.lesson.verdict


def test_checked_sentences_are_never_machine_tagged():
    assert train(GOLD[:80], untagged=[s.forms for s in GOLD[:80]], recipe=RECIPE).lesson.words == 0


def test_the_pupil_does_not_stand_against_a_decision(taught):
    form, tag = WORDS[-1]
    other = "NV".replace(tag, "")
    model = update(taught.model, [*GOLD, *silent([(form, other)])])
    assert model.analyser.pupil is taught.model.analyser.pupil
    assert model.tag([sentence(f"and {form}")]).best()[0] == ["C", other]


@pytest.mark.parametrize(
    ("mix", "shares", "expected"),
    [
        ("natural", {}, {"news": 160, "blog": 36, "": 4}),
        ("balanced", {}, {"news": 66, "blog": 66, "": 20}),
        ("shares", {"blog": 1}, {"blog": 180}),
        ("shares", {"news": 3, "blog": 1, "gone": 0}, {"news": 150, "blog": 50}),
    ],
)
def test_genres_are_drawn_in_the_mix_as_far_as_they_reach(mix, shares, expected):
    text = {"news": TEXT[:400], "blog": TEXT[:90], "": TEXT[:10]}
    drawn = draw(text, length, Recipe(self_training=mix, genres=shares.items(), amount=200))
    assert {genre: sum(map(length, x)) for genre, x in drawn.items()} == expected


def test_the_experiment_shows_which_genre_gains_from_which_text():
    tests = [Document("a", "news", NEW[:100]), Document("b", "blog", NEW[100:])]
    texts = [Document("c", "news", TEXT[200:300] * 2), Document("d", "blog", TEXT[300:400] * 3)]
    corpus = Corpus([Document("e", "news", GOLD)], tests, texts, recipe=Recipe(("hmm",)))
    report = self_training.run(corpus, self_training.Settings(), ignore)
    blog, news = report.table("genres")
    assert blog["Only blog"] > blog[self_training.BASELINE] + 0.05
    assert news["Balanced"] > news["Only blog"] + 0.05
    assert report.table("alone")[0]["Only blog"] > 0.4
    assert report.recipe.self_training in ("natural", "balanced")
    with pytest.raises(ModelError, match="needs untagged text"):
        self_training.run(corpus._replace(untagged=tests), self_training.Settings(), ignore)


def test_a_combination_is_proposed_only_if_it_is_really_better():
    corpus = Corpus([Document("a", "", telling(WORDS))], recipe=Recipe(("unigram",)))
    settings = combinations.Settings(("hmm", "unigram"))
    report = combinations.run(corpus, settings, ignore)
    assert report.recipe == Recipe(("hmm",))
    hmm, unigram = report.table("members")
    assert hmm["Full tag"] > 0.95 > unigram["Full tag"]
    assert hmm["p, in use"] < 0.001
    assert len(report.table("combinations")) >= 4
    few = corpus._replace(test=[Document("b", "", telling([("new", "N"), ("newer", "V")]))])
    assert combinations.run(few, settings, ignore).recipe is None
