import io
from dataclasses import replace

import numpy as np
import pytest

from taggers import model_file
from taggers.analyser import Analyser
from taggers.combining import COMBINERS
from taggers.combining.ballot import Ballot
from taggers.evaluation import evaluate
from taggers.lab.corpus import Corpus
from taggers.lab.experiment import recipe_of
from taggers.model import Model, ModelError
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.text import Text
from taggers.training import train
from taggers.updating import update
from tests.taggers.synthetic import Language, sentence, untagged

LANGUAGE = Language(cases=2, genders=1, noise=0.12)
GOLD, NEW = (
    [s._replace(lemmas=[None] * 9) for s in LANGUAGE.sentences(count, seed)]
    for count, seed in ((150, 0), (500, 1))
)
MEMBERS = ("crf", "hmm", "unigram")


@pytest.fixture(scope="module", params=COMBINERS)
def model(request):
    return train(GOLD, recipe=Recipe(MEMBERS, request.param)).model


def test_doubts_are_graded_and_come_true(model):
    scores = evaluate(model, NEW)
    assert scores.tags > 0.85
    assert scores.expected_tag_errors == pytest.approx(scores.tag_errors, rel=0.3)
    probabilities = model.analyser.analyse(Text.of(NEW)).beliefs.probabilities
    assert len(set(probabilities.round(2))) > 50


def test_gives_the_same_after_loading_and_in_any_batch(model):
    file = io.BytesIO()
    model.save(file)
    loaded, text = Model.load(file), [*untagged(NEW[:6]), Sentence.untagged([])]
    alone = np.concatenate([loaded.tag([s]).doubt for s in text])
    assert type(loaded.analyser.combiner) is COMBINERS[model.analyser.recipe.combination]
    assert alone.tolist() == model.tag(text).doubt.tolist()


def test_refuses_a_combiner_that_is_cut_short(model):
    contents = model.analyser.contents()
    for key in (key for key in contents if key.startswith("combiner.")):
        with pytest.raises(ModelError, match="combiner"):
            Analyser.restore(model_file.Stored(contents | {key: contents[key][:-1]}))


def test_an_update_keeps_the_combiner_and_gives_counting_members_the_whole_text(model, monkeypatch):
    monkeypatch.setattr("taggers.updating._REVISED_WORDS", 20)
    more = [*GOLD, *[sentence("zorb/NEW+")] * 3]
    updated = update(model, more)
    assert updated.analyser.combiner is model.analyser.combiner
    assert updated.tag([sentence("zorb")]).best()[0] == ["NEW\t"]
    before, after = (x.analyser.poll(Text.of(NEW)) for x in (model, updated))
    hmm = [np.array(x.reading.tagset.tags)[x.tags(x.members[1])] for x in (before, after)]
    assert np.mean(hmm[0] == hmm[1]) > 0.97
    assert update(model, more, recipe=replace(model.analyser.recipe, combination="mean")) is None


def helped(sentences, say):
    return [
        s._replace(helped=[[say(n, i, t) for i, t in enumerate(s.tags)]])
        for n, s in enumerate(sentences)
    ]


STACKED = Recipe(("hmm",), "stacked", serial=False)


def test_the_meta_tagger_alone_reads_a_helper_of_another_tagset():
    gold, new = (helped(x, lambda n, i, tag: f"number-{tag[-1]}") for x in (GOLD, NEW))
    model = train(gold, recipe=STACKED).model
    assert evaluate(model, new).tags > evaluate(model, NEW).tags + 0.03
    told, untold = (model.analyser.poll(Text.of(x)) for x in (new, NEW))
    first, second = (poll.members[:, poll.options.in_use()].tolist() for poll in (told, untold))
    assert first == second


def test_what_the_meta_tagger_learns_by_heart_does_not_flatter_the_doubts():
    gold = helped(GOLD, lambda n, i, tag: f"{n}-{i}")
    trained = train(gold, recipe=STACKED)
    scores = evaluate(trained.model, helped(NEW, lambda n, i, tag: "other"))
    assert trained.scores.tags < scores.tags + 0.02
    assert scores.expected_tag_errors > 0.75 * scores.tag_errors


def ballot(*choices):
    """Words at which tags 1, 2 and 3 run, and the mean likes them in this order."""
    tags, said = np.tile(np.uint64([1, 2, 3]), len(choices)), np.uint64(choices).repeat(3, axis=0)
    known = {"first": tags == 1, "tags": tags, "mean": (4 - tags) / 6, "choices": said}
    return Ballot(**dict.fromkeys(Ballot._fields, tags) | known)


def winners(way, lessons, *choices):
    taught = ballot(*(said for said, _ in lessons))
    combiner = COMBINERS[way].fit(taught, taught.tags == np.repeat([x for _, x in lessons], 3))
    return (combiner.combine(ballot(*choices)).reshape(-1, 3).argmax(axis=1) + 1).tolist()


def test_a_member_that_is_usually_right_outvotes_two_that_are_not():
    assert winners("vote", [((1, 1, 2), 2)] * 20, (1, 1, 2), (3, 3, 3)) == [2, 3]
    assert winners("vote", [((1, 2, 3), n) for n in (1, 2, 3)], (1, 2, 2)) == [2]


def test_tagpair_can_pick_a_tag_that_no_member_chose():
    lessons = [((1, 2), 3), ((1, 1), 1), ((2, 2), 2)] * 20
    assert winners("tagpair", lessons, (1, 2), (1, 1), (2, 2)) == [3, 1, 2]


@pytest.mark.parametrize("way", COMBINERS)
@pytest.mark.parametrize("gold", [["a/X b/Y"], [f"a/X {n}/X" for n in range(60)]])
def test_does_without_held_out_text_and_without_disagreement(way, gold):
    model = train(list(map(sentence, gold)), recipe=Recipe(("hmm", "unigram"), way)).model
    assert model.tag([sentence("a")]).best()[0] == ["X"]


@pytest.mark.parametrize(
    "fields",
    [
        {"combination": "best"},
        {"self_training": "shares"},
        {"self_training": "shares", "genres": [("news", -1), ("web", 2)]},
        {"amount": 10**9},
    ],
)
def test_a_recipe_that_cannot_be_made_is_refused(fields):
    with pytest.raises(ModelError):
        Recipe(**fields)


@pytest.mark.parametrize(
    "text", ["[" * 100_000, f'{{"self_training": "shares", "genres": [["a", {10**400}]]}}'], ids=len
)
def test_a_stored_recipe_that_cannot_be_read_is_refused(text):
    with pytest.raises(ModelError, match="recipe cannot be read"):
        Recipe.restore(model_file.Stored({"recipe": [text]}))


def test_an_encoder_is_not_loaded_for_members_that_cannot_read_it(tmp_path):
    model = train(GOLD[:3], encoder=str(tmp_path), recipe=Recipe(("hmm",))).model
    assert model.analyser.encoder is None


def test_the_members_read_helpers_where_an_experiment_does_without_the_meta_tagger():
    corpus = Corpus([], recipe=STACKED)
    assert recipe_of(corpus, ["crf"]) == Recipe(("crf",), "stacked", serial=False)
    assert recipe_of(corpus, MEMBERS, "vote") == Recipe(MEMBERS, "vote")
