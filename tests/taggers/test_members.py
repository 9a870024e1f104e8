"""The contract that every kind of member keeps."""

import io

import numpy as np
import pytest

from taggers import model_file
from taggers.analyser import Analyser, train_analyser
from taggers.course import Checked
from taggers.members import KINDS
from taggers.model_file import ModelError
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.text import Text
from taggers.usage import Usage
from tests.taggers.synthetic import Language, partly_checked, sentence

LANGUAGE = Language(cases=2)
GOLD, NEW = LANGUAGE.sentences(120), LANGUAGE.sentences(40, seed=1)


def learned(name, sentences, untagged=()):
    sentences = [s._replace(lemmas=[None] * len(s.forms)) for s in sentences]
    usage = Usage.learn(sentences, untagged, 0)
    return train_analyser(Checked.of(sentences), usage, None, 0, ignore, recipe=Recipe((name,)))


def beliefs(analyser, sentences, known=()):
    return analyser.analyse(Text.of(sentences), known).beliefs


def best(analyser, sentences, known=()):
    found = beliefs(analyser, sentences, known)
    return [analyser.tagset.tags[tag] for tag in found.tags[found.bounds[:-1]]]


def saved(analyser):
    file = io.BytesIO()
    model_file.write(file, analyser.contents())
    return file.getvalue()


@pytest.fixture(scope="module", params=KINDS)
def member(request):
    return learned(request.param, GOLD, [s.forms for s in NEW])


def test_tags_nearly_all_known_words_of_new_text_right(member):
    seen = {form for s in GOLD for form in s.forms}
    words = [word for s in NEW for word in zip(s.forms, s.tags, strict=True)]
    pairs = zip(best(member, NEW), words, strict=True)
    classes = [said[0] == tag[0] for said, (form, tag) in pairs if form in seen]
    assert np.mean(classes) > 0.95


def test_gives_probabilities(member):
    found = beliefs(member, NEW)
    assert np.isfinite(found.by_member).all()
    assert 0 <= found.by_member.min() <= found.by_member.max() <= 1.0001


def test_gives_the_same_in_a_batch_as_alone(member):
    text = [*NEW[:8], Sentence.untagged([]), Sentence.untagged(["?"])]
    alone = np.concatenate([beliefs(member, [s]).by_member for s in text], axis=1)
    assert beliefs(member, text).by_member.tolist() == alone.tolist()
    assert best(member, []) == []


def test_keeps_to_a_checked_tag_however_unlikely(member):
    odd = next(tag for tag in member.tagset.tags if tag[0] == "N")
    assert best(member, NEW[:1], [odd, *[None] * 8])[0] == odd


def test_survives_save_and_load(member):
    loaded = Analyser.restore(model_file.read(io.BytesIO(saved(member))))
    assert loaded.recipe == member.recipe
    assert beliefs(loaded, NEW).by_member.tolist() == beliefs(member, NEW).by_member.tolist()


def test_refuses_a_file_with_any_of_its_arrays_cut_short_or_out_of_range(member):
    contents, (name,) = member.contents(), member.recipe.members
    for key, value in contents.items():
        if key.startswith(f"{name}.") and isinstance(value, np.ndarray) and len(value):
            for bad in (
                value[:-1],
                np.full(len(value), -(2**45), value.dtype.kind + "8")
                if value.dtype.kind == "f"
                else np.full(len(value), -(2**45)),
            ):
                with pytest.raises(ModelError):
                    Analyser.restore(model_file.Stored(contents | {key: bad}))


@pytest.mark.parametrize("name", KINDS)
def test_learns_from_scraps_and_gives_the_same_file_each_time(name):
    assert best(learned(name, [sentence("a/X")]), [sentence("a b")]) == ["X", "X"]
    scraps = [*partly_checked(GOLD[:30]), sentence("ba/P+ bebeba/N+ 12/P+Case=0")]
    first = learned(name, scraps)
    assert saved(first) == saved(learned(name, scraps))
    assert set(best(first, NEW)) <= set(first.tagset.tags)
