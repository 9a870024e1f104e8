"""Models that read helper taggers' tags."""

import io

import numpy as np
import pytest

from taggers import model_file
from taggers.helping.helpers import as_helper, covered, for_tagging, with_tags
from taggers.helping.output import Output
from taggers.helping.training import train_with
from taggers.lab import curves, evaluation, outputs
from taggers.lab.corpus import Corpus, Document
from taggers.lab.trial import attempt
from taggers.model import Helper, Model, ModelError
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.updating import retrain
from tests.taggers.lexical import THEIRS, accuracy, sentences
from tests.taggers.synthetic import checked_at, untagged

CRF = Recipe(("crf",))
GOLD, NEW, UNSEEN = sentences(30, 1), sentences(30, 2), sentences(30, 3)
FROG = Helper("Frog", "frog", Output.of(sentences(40, 1, THEIRS) + sentences(30, 2, THEIRS)))


def learn(old, told, tell, progress):
    nothing = {"reviewed": (), "untagged": list, "untagged_words": 0, "encoder": None}
    return retrain(old, told, recipe=CRF, **nothing)


def trained(helpers, gold=GOLD):
    return train_with(helpers, None, gold, learn)[0].model


def saved(model):
    model.save(file := io.BytesIO())
    return file


def tagged(model, text):
    return model.tag(for_tagging(model, {"frog": FROG.source}, untagged(text)))


@pytest.fixture(scope="module")
def plain():
    return trained([])


@pytest.fixture(scope="module")
def helped():
    return Model.load(saved(trained([FROG])))


@pytest.fixture(scope="module")
def other():
    """A model in the other tagset, which knows nearly every word."""
    return Helper("Other", "other", trained([], sentences(300, 4, THEIRS)))


def test_an_outside_tagger_teaches_words_that_the_gold_lacks(plain, helped):
    assert accuracy(tagged(plain, NEW).best()[0], NEW) < 0.6
    assert accuracy(tagged(helped, NEW).best()[0], NEW) > 0.97


def test_text_that_it_never_saw_gets_the_tags_and_doubts_of_a_model_without_it(plain, helped):
    mixed = tagged(helped, [s for pair in zip(UNSEEN, NEW, strict=True) for s in pair])
    is_unseen = np.arange(len(mixed)) // 8 % 2 == 0
    for places, alone in ((is_unseen, tagged(plain, UNSEEN)), (~is_unseen, tagged(helped, NEW))):
        assert mixed.doubt[places].tolist() == alone.doubt.tolist()
        assert [mixed.candidates()[i] for i in np.flatnonzero(places)[:20]] == alone.candidates()[
            :20
        ]


def test_a_helper_that_covers_too_little_leaves_the_model_as_it_was(plain):
    little = FROG._replace(source=Output.of(sentences(3, 1, THEIRS)))
    assert saved(trained([little])).getvalue() == saved(plain).getvalue()


@pytest.mark.parametrize(
    ("known", "new"),
    [
        (["n(s,x)", "n(p,x)", "v(s,x)", "v(p,x)"], ["n(s,y)", "n(p,y)", "v(s,y)", "v(p,y)"]),
        (["NSX", "NPX", "VSX", "VPX"], ["NSY", "NPY", "VSY", "VPY"]),
        (THEIRS, ["N(ev)", "N(mv)", "WW(ev)", "WW(mv)"]),
    ],
)
def test_a_tag_that_the_gold_never_showed_helps_by_its_parts_or_spelling(known, new):
    def told(seed, tags):
        pairs = zip(sentences(40, seed), sentences(40, seed, tags), strict=True)
        return [ours._replace(helped=[theirs.tags]) for ours, theirs in pairs]

    tags = attempt(CRF, Corpus(()), told(1, known), told(2, new)).tags
    assert accuracy(tags, sentences(40, 2)) > 0.75


def test_a_helper_model_travels_inside_the_file_and_serves_the_unaided_model_too(other):
    model = Model.load(saved(trained([other, FROG])))
    assert [helper.name for helper in model.helpers] == ["Frog", "Other"]
    assert accuracy(model.tag(untagged(UNSEEN)).best()[0], UNSEEN) > 0.9
    assert [helper.name for helper in as_helper(model).helpers] == ["Other"]


def test_a_helper_model_says_nothing_of_what_it_or_its_own_helper_learned(other):
    seen = sentences(10, 4)
    told = with_tags([other], seen + NEW)
    assert (covered(told[:10], 0), covered(told[10:], 0)) == (0, 240)
    outer = Helper("Outer", "outer", trained([other], [*GOLD, checked_at(NEW[0], {2})]))
    told = with_tags([outer], [*seen, NEW[0]])
    assert covered(told[:10], 0) == 0
    assert [bool(tag) for tag in told[10].helped[0]] == [i != 2 for i in range(8)]


def test_nesting_is_bounded_when_adding_and_when_loading(plain):
    deep = plain
    for _ in range(2):
        deep = plain.with_helpers([Helper("x", "x", as_helper(deep))])
    assert Model.load(saved(deep)).depth() == 2
    with pytest.raises(ModelError, match="cannot help"):
        as_helper(deep)
    with pytest.raises(ModelError, match="too many helpers"):
        Model.load(saved(plain.with_helpers([Helper("x", "x", deep)])))


def test_a_translators_tag_numbers_are_checked_on_loading(helped):
    contents = helped._contents()
    contents["translator.tags"] = contents["translator.tags"] + 1
    model_file.write(file := io.BytesIO(), contents)
    with pytest.raises(ModelError, match=r"translator\.tags"):
        Model.load(file)


def test_an_update_keeps_its_helpers_and_other_helpers_take_a_full_training(helped):
    result, updated = train_with([FROG], helped, sentences(33, 1), learn)
    assert updated
    assert accuracy(tagged(result.model, NEW).best()[0], NEW) > 0.97
    assert result.model.unaided.schooling.fingerprints.size == 33 * 8
    assert not train_with([FROG._replace(key="new")], helped, sentences(33, 1), learn)[1]


def corpus(gold, **helpers):
    told = with_tags([Helper(name, name, Output.of(x)) for name, x in helpers.items()], gold)
    return Corpus([Document("a", "", told)], helpers=list(helpers), recipe=CRF)


def test_curves_show_what_a_helper_is_worth():
    settings = curves.Settings(smallest=300, largest=500)
    report = curves.run(corpus(sentences(120, 1), F=sentences(120, 1, THEIRS)), settings, float)
    points = {(x["Tagger"], x["Checked words"]): x["Full tag"] for x in report.table("points")}
    assert points["No helper", 300] < points["No helper", 500] < 0.8
    assert points["With F", 300] > 0.95
    assert points["With F (meta-tagger)", 500] > 0.9
    assert "which takes over 500 without" in report.summary


@pytest.mark.parametrize("experiment", [curves, evaluation])
def test_an_experiment_says_if_a_helper_has_not_tagged_the_test_words(experiment):
    gold = sentences(60, 1)
    told = corpus(gold, F=gold[:40])
    told = told._replace(test=[Document("t", "", told.checked[0].sentences[40:])])
    summary = experiment.run(told, experiment.Settings(members=("unigram",)), float).summary
    assert "F has a tag for only 0% of the tested words" in summary


def test_worth_is_read_off_the_curve_in_log_space():
    curve = [(1000, 0.8), (100_000, 0.9)]
    assert [curves.worth(curve, x) for x in (0.7, 0.85, 0.95)] == [None, 10_000, None]


def test_worth_is_where_a_curve_that_levels_off_first_gets_there():
    curve = [(100, 0.8), (1000, 0.9), (10_000, 0.88), (100_000, 0.9)]
    assert [curves.worth(curve, x) for x in (0.8, 0.9)] == [100, 1000]


def test_outputs_are_compared_as_they_are_where_tagsets_agree_and_else_mapped():
    gold = sentences(80, 1, ["NOUN\tN|ev\t_", "NOUN\tN|mv\t_", "VERB\tWW|ev\t_", "VERB\tWW|mv\t_"])
    frog = sentences(80, 1, ["\tN(ev)\t", "\tN(mv)\t", "\tWW(ev)\t", "\tWW(ev)\t"])
    penn = sentences(40, 1, THEIRS)
    unique = [Sentence(s.forms, s.forms, s.lemmas) for s in gold]
    report = outputs.run(corpus(gold, Frog=frog, Penn=penn, Form=unique), outputs.Settings(), float)
    own, frog, penn, form = report.table("taggers")
    assert (frog["Its tags"], frog["Part of speech"]) == ("As they are", 1)
    assert 0.65 < frog["Full tag"] < 0.85
    assert (penn["Its tags"], penn["Full tag"], penn["Words covered"]) == ("Mapped", 1, 0.6)
    # A mapping that had seen the tested words would be perfect for this one.
    assert max(form["Full tag"], own["Full tag"]) < 0.8
    duel = next(x for x in report.table("mcnemar") if (x["First"], x["Second"]) == ("Frog", "Penn"))
    assert (duel["Words"], duel["Only the first right"], duel["p"] < 0.001) == (96, 0, True)
    weakest = next(x for x in report.table("weakest") if x["Tagger"] == "Frog")
    assert (weakest["Tag"], weakest["Recall"]) == ("\tWW|ev\t", 1)
    assert {"\tWW|mv\t"} == {x["Gold"] for x in report.table("words") if x["“Frog”"][0] == "✗"}
