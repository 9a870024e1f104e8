"""HMMs, unigram baselines and tagset reduction."""

import tracemalloc
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from taggers.analyser import train_analyser
from taggers.course import Checked
from taggers.lab import reduction as experiment
from taggers.lab.corpus import Corpus, Document
from taggers.markov import lattice
from taggers.markov.direct import tag_directly
from taggers.markov.kinds import HMM, MARKOV_KINDS
from taggers.markov.reduction import find_merges, groups_after, rivals
from taggers.markov.tagger import Markov
from taggers.markov.tally import Counted, Tally
from taggers.markov.transitions import Transitions
from taggers.member import Options
from taggers.model_file import ModelError
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.text import Spelling, Text
from taggers.training import train
from taggers.updating import update
from taggers.usage import Usage
from taggers.word_list import WordList
from tests.taggers.synthetic import Language, sentence

NAMES = [kind.name for kind in MARKOV_KINDS]
LANGUAGE = Language(cases=2, noise=0.1)
GOLD = [s._replace(lemmas=[None] * 9) for s in LANGUAGE.sentences(80)]
NEW = LANGUAGE.sentences(20, seed=1)


def sentences(*texts):
    return list(map(sentence, texts))


def learned(name, gold, untagged=(), word_list=None):
    checked, usage = Checked.of(gold, word_list), Usage.learn(gold, untagged, 0)
    return train_analyser(checked, usage, None, 0, ignore, recipe=Recipe((name,)))


def best(analyser, text, blocked=None):
    text = Text.of(sentences(text) if isinstance(text, str) else text)
    beliefs = analyser.analyse(text, blocked=blocked).beliefs
    return [analyser.tagset.tags[tag] for tag in beliefs.tags[beliefs.bounds[:-1]]]


def random_gold(tags="ABCD", count=60):
    random = np.random.default_rng(0)
    chains = (np.cumsum(random.geometric(0.6, 6)) % len(tags) for _ in range(count))
    return [
        sentence(" ".join(f"w{tag}{random.integers(2)}/{tags[tag]}" for tag in chain))
        for chain in chains
    ]


def textbook(gold, smoothing):
    """P(c | a, b) and P(form | b, c) / P(form | c) by the papers' formulas, from plain counts."""
    padded = [["", "", *s.tags, ""] for s in gold]
    abc = Counter(x for tags in padded for x in zip(tags, tags[1:], tags[2:], strict=False))
    ab, bc, b_, c_ = (Counter(x[part] for x in abc.elements()) for part in np.s_[:2, 1:, 1, 2])
    if smoothing == "crater":
        return lambda a, b, c: (abc[a, b, c] + 0.5) / (ab[a, b] + 0.5 * len(c_)), c_

    def estimates(a, b, c, less=0):
        pairs = (c_[c], c_.total()), (bc[b, c], b_[b]), (abc[a, b, c], ab[a, b])
        return [(n - less) / (of - less) if of > less else 0 for n, of in pairs]

    votes = np.ones(3)
    for trigram, count in abc.items():
        votes[np.argmax(estimates(*trigram, less=1))] += count
    return lambda a, b, c: votes @ estimates(a, b, c) / votes.sum(), c_


@pytest.mark.parametrize("smoothing", ["tnt", "crater"])
def test_the_lattice_gives_what_trying_every_path_gives(smoothing):
    gold, random = random_gold(count=12), np.random.default_rng(1)
    move, frequency = textbook(gold, smoothing)
    transitions = Transitions(learned("hmm", gold).members[0].tally, smoothing, np.arange(4))
    text = Text.of(sentences("v v v v v", "v", "v v"))
    counts, chances = np.array([3, 4, 1, 2, 4, 3, 2, 4]), random.random((8, 4))
    options = Options(np.array([random.permutation(4) for _ in counts]), counts)
    expected = np.zeros(chances.shape)
    for words in (range(5), range(5, 6), range(6, 8)):
        for ranks in product(*(range(counts[word]) for word in words)):
            tags = ["ABCD"[tag] for tag in options.candidates[words, ranks]]
            moves = map(move, ["", "", *tags], ["", *tags], [*tags, ""])
            emissions = chances[words, ranks] / [frequency[tag] for tag in tags]
            expected[words, ranks] += np.prod([*moves, *emissions])
    expected /= expected.sum(axis=1, keepdims=True)
    assert transitions.believe(text, options, chances, beam=0) == pytest.approx(expected, abs=1e-6)
    assert transitions.believe(text, options, chances) == pytest.approx(expected, abs=0.05)


def test_a_very_long_sentence_is_read_in_pieces(monkeypatch):
    hmm, forms = learned("hmm", GOLD), [form for s in NEW[:3] for form in s.forms]
    pieces = hmm.poll(Text.of([Sentence.untagged(forms[i : i + 10]) for i in (0, 10, 20)]))
    monkeypatch.setattr(lattice, "_LONGEST", 10)
    assert (hmm.poll(Text.of([Sentence.untagged(forms)])).members == pieces.members).all()


def test_only_hunpos_knows_which_tag_a_word_has_after_which():
    gold = sentences("p/P x/A", "q/Q x/B", "p/P y/B", "q/Q y/A") * 10
    text = sentences("p x", "q x", "p y", "q y")
    assert best(learned("hmm-hunpos", gold), text)[1::2] == ["A", "B", "B", "A"]
    assert len(set(best(learned("hmm", gold), text)[1::2])) == 1


GUESSING = sentences(
    *["the/D"] * 20,
    *("walking/V", "talking/V", "cat/N", "dog/N", "hen/N", "cow/N", "pig/N", "Anna/P", "Bo/P"),
    *("1.5/C", "20/C", "run/V", "run/V", "run/N"),
)


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("hmm", "VPCDV"),
        ("unigram-guessing", "VPCDV"),
        ("hmm-crater", "VNCDV"),
        ("unigram", "NNNNV"),
    ],
)
def test_guesses_from_what_each_variant_looks_at(name, tags):
    text = sentences("singing", "Zed", "7,654", "The", "run")
    assert "".join(best(learned(name, GUESSING), text)) == tags


@pytest.mark.parametrize("name", NAMES)
def test_a_word_list_tells_the_tag_of_an_unknown_word(name):
    word_list = WordList.of([("zed", "V", ""), ("oh", "I", "")])
    assert best(learned(name, GUESSING), "zed") == ["N"]
    assert best(learned(name, GUESSING, word_list=word_list), sentences("zed", "oh")) == ["V", "I"]


def test_a_listed_word_class_leaves_the_choice_among_its_many_tags_to_the_ending():
    gold = sentences(*(f"{n}x/N+{n}" for n in range(300)), "bats/N+7 cats/N+7 hats/N+7 mats/N+7")
    hmm = learned("hmm", gold, word_list=WordList.of([("rats", "N\t", "")]))
    assert best(hmm, "rats") == ["N\t7"]
    assert hmm.analyse(Text.of(sentences("rats"))).pruned[0] < 0.2


@pytest.mark.parametrize("name", NAMES)
def test_the_company_that_an_unknown_word_keeps_tells_its_tag(name):
    words = ["".join(letters) + "x" * 10 for letters in product("bdgklm", "aeiou")]
    gold = sentences(*(f"{word}/{'NV'[i % 2]}" for i, word in enumerate(words[:-2])))
    untagged = [["ab"[i % 2], word, end] for i, word in enumerate(words) for end in ".!"]
    untagged += [[word] for word in words]
    text = sentences(*words[-2:])
    assert len(set(best(learned(name, gold), text))) == 1
    assert best(learned(name, gold, untagged), text) == ["N", "V"]


def test_a_helpers_tag_tells_the_tag_of_an_unknown_word():
    gold = [s._replace(helped=[[s.tags[0].lower()]]) for s in GUESSING]
    assert best(learned("hmm", gold), [sentence("zed")._replace(helped=[["v"]])]) == ["V"]


def test_learns_context_from_a_checked_word_among_unchecked_ones():
    gold = sentences("the/D", "to/T", *["the x/N", "to x/V"] * 5, "the mouse")
    hmm = learned("hmm", gold)
    assert best(hmm, sentences("the x", "to x")) == ["D", "N", "T", "V"]
    tally = hmm.members[0].tally
    assert sorted(tally.spelling.forms) == ["the", "to", "x"]
    assert tally.sightings.counts.sum() == 12


def test_a_partial_tag_counts_for_the_tags_that_extend_it():
    gold = sentences("cats/N+Pl", "dogs/N+Pl", "hen/N+Sg", "runs/V+Sg", "guns/N+")
    assert best(learned("hmm", gold[:-1]), "guns") == ["V\tSg"]
    assert best(learned("hmm", gold), "guns") == ["N\tPl"]


@pytest.mark.parametrize("name", NAMES)
def test_learns_where_only_the_word_list_has_full_tags(name):
    word_list = WordList.of([("cats", "N\tPl", ""), ("run", "V\tPl", "")])
    analyser = learned(name, sentences("dogs/N+ bark/V+"), word_list=word_list)
    assert best(analyser, "dogs bark") == ["N\tPl", "V\tPl"]


def test_alone_it_keeps_off_blocked_tags():
    hmm = learned("hmm", GUESSING)
    assert best(hmm, "the", np.array([[tag != "C" for tag in hmm.tagset.tags]])) == ["C"]
    assert best(hmm, "run", np.array([[tag == "V" for tag in hmm.tagset.tags]])) == ["N"]
    assert len(best(hmm, "run", np.ones((1, 5), bool))) == 1


def test_the_direct_path_gives_what_the_model_gives():
    word_list = WordList.of((s.forms[1], s.tags[2], "") for s in NEW)
    hmm = learned("hmm-hunpos", GOLD, [s.forms for s in NEW * 2], word_list)
    tags, known = tag_directly(hmm, Text.of(NEW))
    assert [hmm.tagset.tags[tag] for tag in tags] == best(hmm, NEW)
    seen = {form for s in GOLD for form in s.forms}
    assert known.tolist() == [form in seen for s in NEW for form in s.forms]
    assert tag_directly(hmm._replace(members=hmm.members * 2), Text.of(NEW)) is None


def test_memory_grows_with_what_was_seen_and_not_with_the_tagset():
    tags, ones = np.random.default_rng(0).integers(1400, size=(3, 20_000)), np.ones(20_000)
    spelling, listed = Spelling([f"w{tag}" for tag in range(1400)]), np.zeros(2, int)
    counts = Counted.of([tags[0], tags[1], tags[0]], ones), Counted.of(list(2 * tags), ones)
    tracemalloc.start()
    Markov(HMM, Tally(1400, spelling, np.zeros((1400, 2), int), *counts, listed), np.arange(1400))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1400**2 * 8


def likelihood(gold, group):
    """Of the text under a bigram model of groups, but for a constant."""
    pairs = Counter(
        (group[a], group[b])
        for s in gold
        for a, b in zip(["", *s.tags], [*s.tags, ""], strict=True)
    )
    singles = Counter(b for _, b in pairs.elements())
    return sum(n * np.log(n / singles[a] / singles[b]) for (a, b), n in pairs.items())


def test_each_merge_is_the_likeliest_that_loses_no_tag():
    tags = list("ABCDEFGH")
    gold = [*random_gold(tags), *sentences("x/A x/B", "y/C y/H y/D")]
    tally, barred = learned("hmm", gold).members[0].tally, ["AB", "CH", "CD", "DH"]
    merges, group = find_merges(tally, rivals(tally, tags, None)), {x: x for x in ["", *tags]}
    whole = likelihood(gold, group)
    information = whole - likelihood(gold, dict.fromkeys(group, ""))
    for step in range(len(merges) + 1):
        left = sorted({group[tag] for tag in tags})
        trials = [
            {x: a if g == b else g for x, g in group.items()} for a, b in combinations(left, 2)
        ]
        trials = [trial for trial in trials if all(trial[a] != trial[b] for a, b in barred)]
        assert bool(trials) == (step < len(merges))
        if trials:
            group = max(trials, key=lambda trial: likelihood(gold, trial))
            lost = (whole - likelihood(gold, group)) / information
            assert merges[step].lost == pytest.approx(lost)
            assert [tags[g] for g in groups_after(merges[: step + 1], 8)] == [
                group[x] for x in tags
            ]
    assert len(merges) >= 4


# Adjectives and their comparatives stand in nearly the same places, and no word is both.
ADJECTIVES = sentences(
    *(f"the/D {word} dog/N barks/V" for word in ["big/A", "bigger/C", "old/A", "older/C"] * 20),
    *["very/G old/A dog/N barks/V", "much/M older/C dog/N barks/V"] * 3,
    *(f"the/D {word} dog/N barks/V" for word in ["bold/A", "bolder/C", "mild/A", "milder/C"]),
    *["so/G", "so/M", "so/D"],
)


def merged(analyser):
    groups = dict(zip(analyser.tagset.tags, analyser.members[0].groups, strict=True))
    return groups["A"] == groups["C"]


def test_merged_tags_are_recovered_for_known_and_unknown_words():
    reduced = learned("hmm-reduced", ADJECTIVES)
    assert merged(reduced)
    text = sentences(*(f"the {word} dog barks" for word in ("old", "older", "cold", "colder")))
    assert best(reduced, text)[1::4] == ["A", "C", "A", "C"]


def test_a_word_that_contradicts_a_merge_gets_its_right_tags_after_an_update():
    model = train(ADJECTIVES, recipe=Recipe(("hmm-reduced",))).model
    assert merged(model.analyser)
    later = sentences("very/G clever/A dog/N barks/V", "much/M clever/C dog/N barks/V")
    updated = update(model, [*ADJECTIVES, *later]).analyser
    assert best(updated, later)[1::4] == ["A", "C"]
    # With the earlier groups, context could not have told the two apart.
    stale = Markov(HMM, updated.members[0].tally, model.analyser.members[0].groups)
    assert len(set(best(updated._replace(members=[stale]), later)[1::4])) == 1


def test_a_known_word_can_take_a_tag_of_another_group_later():
    later = sentences(*["the/D old/N barks/V"] * 3)
    reduced = learned("hmm-reduced", [*ADJECTIVES, *later])
    assert best(reduced, "the old barks") == ["D", "N", "V"]
    assert best(reduced, "the old dog barks") == ["D", "A", "N", "V"]


@pytest.mark.parametrize("entries", [[("clever", "A"), ("clever", "C")], [("big", "C")]])
def test_a_word_list_that_contradicts_a_merge_prevents_it(entries):
    word_list = WordList.of((form, tag, "") for form, tag in entries)
    reduced = learned("hmm-reduced", ADJECTIVES, word_list=word_list)
    assert not merged(reduced)
    if len(entries) == 2:
        text = sentences("very clever dog barks", "much clever dog barks")
        assert best(reduced, text)[1::4] == ["A", "C"]


def reduced(gold, test, column=""):
    corpus = Corpus([Document("gold", "", gold)], [Document("test", "", test)])
    return experiment.run(corpus, experiment.Settings(column), ignore)


def test_the_experiment_scores_the_original_tags_at_every_step():
    report = reduced(GOLD, NEW)
    steps, due = report.table("steps"), [tag for s in NEW for tag in s.tags]
    assert [row["Merges"] for row in steps] == list(range(len(report.table("merges")) + 1))
    assert steps[-1]["Transition parameters"] == steps[-1]["Groups"] ** 3 < 18**3
    for name, row in zip(("hmm", "hmm-reduced"), report.table("overview"), strict=False):
        assert row["All words"] == np.mean(np.array(best(learned(name, GOLD), NEW)) == due)


def test_the_experiment_counts_contradictions_and_says_when_it_skips_steps(monkeypatch):
    monkeypatch.setattr(experiment, "_MOST_WORK", 1)
    report = reduced(ADJECTIVES, sentences("the/D big/C dog/N"))
    assert [row["Contradictions"] for row in report.table("overview")] == [0, 1, 1]
    assert len(report.table("steps")) == 3
    assert "only one step in" in report.parts[0].help


def test_the_experiment_takes_one_column_and_refuses_an_empty_one():
    assert reduced(GOLD, NEW, "upos").table("steps")[0]["Groups"] == 3
    with pytest.raises(ModelError, match="column FEATS"):
        reduced(GOLD, NEW, "feats")
