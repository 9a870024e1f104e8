import pytest

from taggers.analyser import train_analyser
from taggers.brill import tagger
from taggers.brill.corrections import find_corrections
from taggers.course import Checked
from taggers.lab.corpus import Corpus, Document
from taggers.lab.rules import RULES, Settings
from taggers.model_file import ModelError
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.usage import Usage
from taggers.word_list import WordList
from tests.taggers.synthetic import Language, checked_at, sentence
from tests.taggers.test_members import beliefs, best

STEMS = list(dict.fromkeys(Language().stems["N"]))


def learned(sentences, untagged=(), word_list=None):
    checked, usage = Checked.of(sentences, word_list), Usage.learn(sentences, untagged, 0)
    return train_analyser(checked, usage, None, 0, ignore, recipe=Recipe(("brill",)))


def times(count, text):
    """Each with another word for `{}`."""
    return [sentence(text.format(stem)) for stem in STEMS[:count]]


GOLD = [
    each
    for trio in zip(*(times(20, t) for t in ("to/P run/V", "a/D run/N", "my/D run/N")), strict=True)
    for each in trio
]


def test_a_rule_mends_the_commonest_tag_within_its_sentence():
    text = [sentence("to run"), sentence("a run"), sentence("to"), sentence("run")]
    assert best(learned(GOLD), text) == ["P", "V", "D", "N", "P", "N"]


def test_unchecked_words_are_neither_fixed_nor_broken():
    unchecked = [checked_at(s, {0}) for s in GOLD * 5]
    assert best(learned(GOLD + unchecked), [sentence("to run a run")]) == ["P", "V", "D", "N"]


def test_a_tag_is_as_likely_as_its_rule_was_right():
    shaky = learned(GOLD + times(20, "a/D run/N") + times(8, "to/P run/N"))
    sure, unsure = (
        beliefs(x, [sentence("to run")]).by_member[0, 1] for x in (learned(GOLD), shaky)
    )
    assert sure > 0.9
    assert unsure == pytest.approx(20 / 28, abs=0.05)


def test_a_long_text_is_sampled(monkeypatch):
    monkeypatch.setattr(tagger, "_MOST_WORDS", 4)
    assert learned(GOLD).members[0].rules == []


@pytest.mark.parametrize("source", ["word list", "clusters"])
def test_tells_new_neighbours_apart_by(source):
    words = [(stem, number % 2) for number, stem in enumerate(STEMS[:80])]
    gold = [sentence(f"{stem}/N x/{'AB'[kind]}") for stem, kind in words[:70]]
    new = [sentence(f"{stem} x") for stem, _ in words[70:]]
    if source == "clusters":
        company = [[("up", "down")[kind], stem] for stem, kind in words] + [s.forms for s in new]
        given = {"untagged": company}
    else:
        entries = [(stem, tag, "") for stem, kind in words for tag in ("N", "PQ"[kind])]
        given = {"word_list": WordList.of(entries, ["N", "P", "Q"])}
    assert best(learned(gold, **given), new)[1::2] == ["A", "B"] * 5
    assert best(learned(gold), new)[1::2] != ["A", "B"] * 5


def corrections(*groups):
    """Each is a count, a checked sentence and what was said of it."""
    checked, said = ([s for g in groups for s in times(g[0], g[side])] for side in (1, 2))
    return find_corrections(checked, said, ignore)


def test_a_swap_serves_every_tag_with_the_part():
    (found,) = corrections(
        *[(20, f"de/D {{}}/{kind}|pl", f"de/D {{}}/{kind}|sg") for kind in "NA"],
        *[(60, f"een/I {{}}/{kind}|sg", f"een/I {{}}/{kind}|sg") for kind in "NA"],
    )
    assert found.wording == "Put pl in place of sg if the word before it has D in its tag."
    assert (found.record, found.unseen_record, found.holds) == ((40, 0), (40, 0), True)


def test_a_rule_that_fits_only_one_stretch_does_not_hold():
    (found,) = corrections((8, "{}/X Bos/NAME", "{}/X Bos/N"), (200, "{}/X kat/N", "{}/X kat/N"))
    assert (found.record, found.unseen_record, found.holds) == ((8, 0), (0, 0), False)


def test_the_experiment_lists_rules_in_words():
    text = Language().sentences(120)
    report = RULES.run(Corpus([Document("a", "", text)]), Settings("unigram"), ignore)
    first = report.table("rules")[0]
    assert " in place of Case=" in first["Rule"]
    assert " if the word before it " in first["Rule"]
    assert first["Holds"] == "Yes"
    assert first["Fixes"] >= first["Fixes where not learned"] > 10
    with pytest.raises(ModelError, match="too little text"):
        RULES.run(Corpus([Document("a", "", text, picked=True)]), Settings("unigram"), ignore)
