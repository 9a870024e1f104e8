"""What is particular to the memory-based, AdaBoost and maximum entropy members."""

import random

import numpy as np
import pytest

from taggers.analyser import Analyser, train_analyser
from taggers.classifiers import adaboost, maxent, memory, neighbours
from taggers.classifiers.cases import softmax
from taggers.classifiers.neighbours import CaseBase
from taggers.course import Checked
from taggers.crf import pruning
from taggers.holding_out import sentence_key
from taggers.member import Options
from taggers.model_file import ModelError, Stored
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.text import Text
from taggers.usage import Usage
from taggers.word_list import WordList
from tests.taggers.synthetic import SYLLABLES, Language, sentence

NAMES = ["memory", "adaboost", "maxent", "maxent-feedback", "maxent-unigram"]
_CHANCE = random.Random(0)
# Words whose spelling says nothing of their tag. The last 60 are never checked.
WORDS = {"".join(_CHANCE.choices(SYLLABLES, k=4)): "XY"[n % 2] for n in range(360)}
SEEN, UNSEEN = list(WORDS)[:300], list(WORDS)[300:]


def learned(name, sentences, untagged=(), word_list=None):
    checked, usage = Checked.of(sentences, word_list), Usage.learn(sentences, untagged, 0)
    return train_analyser(checked, usage, None, 0, ignore, recipe=Recipe((name,)))


def best(analyser, sentences, known=()):
    found = analyser.analyse(Text.of(sentences), known).beliefs
    return [analyser.tagset.tags[tag] for tag in found.tags[found.bounds[:-1]]]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("evidence", ["word list", "clusters", "helper"])
def test_unknown_words_are_tagged_by(name, evidence, monkeypatch):
    monkeypatch.setattr(pruning, "_LEAST_CHANCE", 1e-30)  # Or pruning alone would settle them.

    def alone(form):
        helped = [[WORDS[form].lower()]] if evidence == "helper" else ()
        return sentence(f"{form}/{WORDS[form]}")._replace(helped=helped)

    more = {}
    if evidence == "word list":
        more["word_list"] = WordList.of([(form, tag, "") for form, tag in WORDS.items()], ())
    if evidence == "clusters":
        more["untagged"] = [[tag, form, tag * n] for form, tag in WORDS.items() for n in (1, 2, 3)]
    analyser = learned(name, list(map(alone, SEEN)), **more)
    tags = best(analyser, [alone(form).unchecked() for form in UNSEEN])
    assert np.mean([tag == WORDS[form] for tag, form in zip(tags, UNSEEN, strict=True)]) > 0.9


@pytest.mark.parametrize("name", NAMES)
def test_all_but_the_unigram_model_read_the_neighbours(name):
    gold = [sentence("the/D can/N"), sentence("we/P can/V")] * 20
    tags = best(learned(name, gold), gold[:2])
    assert (tags[1::2] == ["N", "V"]) == (name != "maxent-unigram")


class TestFeedback:
    GOLD = [sentence(" ".join([f"{tag}/{tag}", *[f"x/{tag}"] * 8])) for tag in "AB" * 20]

    def test_carries_a_tag_further_than_any_feature_reaches(self):
        text = [sentence(" ".join([tag, *"x" * 30])) for tag in "AB"]
        assert "".join(best(learned("maxent-feedback", self.GOLD), text)) == "A" * 31 + "B" * 31
        assert best(learned("maxent", self.GOLD), text)[30::31] != ["A", "B"]

    def test_goes_on_from_a_checked_tag(self):
        analyser, known = learned("maxent-feedback", self.GOLD), [None] * 4 + [*"BB"] + [None] * 3
        assert "".join(best(analyser, self.GOLD[:1], known)) == "AAAABBBBB"

    def test_gives_what_going_from_left_to_right_gives(self):
        language = Language(cases=3, noise=0.2)
        analyser = learned("maxent-feedback", language.sentences(40))
        reading, (member,) = analyser.read(Text.of(language.sentences(15, 1))), analyser.members
        options = reading.options.at(reading.seen_as)
        scores, tags = member._scores(reading, options), np.zeros(len(options.counts), int)
        for place in np.arange(len(tags))[:, None]:
            rows = member._table.rows(maxent._history(reading, place, tags))
            scores[place] += member._added(rows, np.zeros((1, 2), int), reading, options.at(place))
            tags[place] = options.candidates[
                place, scores[place, : options.counts[place][0]].argmax()
            ]
        expected = softmax(scores, options.in_use())
        assert member.believe(reading, tags[:0], options) == pytest.approx(expected)


class TestAdaBoost:
    def test_a_class_wins_over_a_single_commoner_tag_of_another(self):
        gold = [sentence(f"x/{tag}") for tag in ["N+a", "N+b", "V+c"] * 30 + ["V+c"] * 5]
        random.Random(0).shuffle(gold)
        found = learned("adaboost", gold).analyse(Text.of(gold[:1])).beliefs
        assert found.probabilities[found.tags < 2].sum() == pytest.approx(60 / 95, abs=0.1)

    def test_a_partial_tag_teaches_the_class_and_nothing_within_it(self):
        gold = [sentence(x) for x in ["a x/V+c", "a x/N+a", "a x/N+b", "a x/N+b", "b x/N+"] * 30]
        random.Random(0).shuffle(gold)
        found = learned("adaboost", gold).analyse(Text.of([sentence("b x")])).beliefs
        chances = np.bincount(found.tags, found.probabilities * (found.words == 1), 3)
        assert chances[2] < 0.1 < chances[0] < chances[1]


class TestMemory:
    def nearest(self, values, tags, query, options=(0, 1), count=1):
        base = CaseBase(np.array(values), np.array(tags), max(tags) + 1)
        among = Options(np.array([options], np.uint32), np.array([len(options)]))
        found, distances = base.nearest(np.array([query], np.uint16), among, count)
        return found[0].tolist(), distances[0]

    def test_values_differ_by_their_spread_over_the_tags(self):
        """Value 1 has only tag 0, value 2 mostly and value 3 never. Two cases smooth each."""
        values, tags = [[1]] * 2 + [[2]] * 6 + [[3]] * 4, [0] * 6 + [1] * 6
        found, distances = self.nearest(values, tags, [1], count=12)
        assert [values[case] for case in found] == values
        shares = np.array([3 / 4, 5 / 8, 1 / 6])
        assert distances[[0, 2, 8]] == pytest.approx([0, *(0.2 + 2 * (shares[0] - shares[1:]))])

    def test_a_feature_that_tells_nothing_has_no_weight(self):
        _, distances = self.nearest([[1, 5], [1, 6], [2, 5], [2, 6]], [0, 0, 1, 1], [1, 5], count=3)
        assert distances[1] < 1e-3 < distances[2]

    def test_only_cases_with_one_of_the_options_are_found(self):
        assert self.nearest([[1], [2], [3]], [0, 1, 2], [1], (2,), count=2)[0] == [2, -1]

    def test_among_more_cases_than_are_compared_the_same_one_is_found(self, monkeypatch):
        monkeypatch.setattr(neighbours, "_COMPARED", 20)
        values = np.random.default_rng(0).integers(2**16, size=(500, 8))
        for case in (0, 123, 499):
            assert self.nearest(values, [0, 1] * 250, values[case])[0] == [case]

    def test_says_where_a_case_is_by_a_checked_word_and_keeps_no_unchecked_one(self):
        gold = [sentence("secret the/D dog/N"), sentence("the/D cat/N the/D cow/N")]
        analyser = learned("memory", gold)
        first = analyser.members[0].nearest(analyser.read(Text.of(gold[:1])), 1)[0]
        assert first == (sentence_key(gold[0]), 1, "dog", 2)
        assert "secret" not in repr([x for x in analyser.contents().values() if type(x) is list])

    def test_tags_without_any_case_where_all_tags_are_partial(self):
        word_list = WordList.of([("a", "N\ta", ""), ("a", "N\tb", "")], ())
        analyser = learned("memory", [sentence("a/N+ a/N+")], word_list=word_list)
        assert not len(analyser.members[0].base.tags)
        loaded = Analyser.restore(Stored(analyser.contents()))
        assert best(loaded, [sentence("a")]) in (["N\ta"], ["N\tb"])

    def test_refuses_cases_with_other_features_or_tags(self):
        contents = learned("memory", [sentence("a/X a/Y")]).contents()
        narrow = {"memory.features": np.array([1]), "memory.values": np.array([1, 2])}
        for bad in (narrow, {"memory.tags": np.array([0, 2])}, {"memory.landmarks": []}):
            with pytest.raises(ModelError, match="damaged"):
                best(Analyser.restore(Stored(contents | bad)), [Sentence.untagged(["a"])])


@pytest.mark.parametrize(
    ("name", "module"), [("memory", memory), ("adaboost", adaboost), ("maxent", maxent)]
)
def test_a_large_text_is_sampled(name, module, monkeypatch):
    def size():
        contents = learned(name, Language().sentences(60)).contents()
        return sum(len(value) for key, value in contents.items() if key.startswith(name))

    whole = size()
    monkeypatch.setattr(module, "_MOST_CASES", 30)
    assert size() < whole / 2
