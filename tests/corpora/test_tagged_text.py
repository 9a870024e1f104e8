"""word_TAG and word/TAG."""

import pytest

from corpora.formats import FormatError
from corpora.formats.base import Feature
from tests.corpora.format_samples import opened
from tests.corpora.xml_support import Editor, sentences, xpos

CLAWS = "<s>\n^ in_II31 front_II32 of_II33 snake_case_NN1 ._.\n</s>\n^ Yes_UH  !_!\n"


def test_words_are_split_at_the_last_separator_and_ditto_tags_are_kept():
    first, _ = opened(CLAWS, "a.txt").read()
    assert first.forms == ["in", "front", "of", "snake_case", "."]
    assert first.tags[:2] == [xpos("II31"), xpos("II32")]
    (passage,) = opened("\t[ The/at 1/2/cd ] //sym\n", "ca01").read()
    assert (passage.forms, passage.tags[2]) == (["The", "1/2", "/"], xpos("sym"))


def test_lines_of_two_words_are_not_taken_for_columns():
    assert opened("w_NN ._SENT\n" * 3, "a.txt").format.name == "word_tag"


def test_universal_tags_are_upos():
    assert opened("It/PRON ran/VERB", "a.txt").read()[0].tags == ["PRON\t\t", "VERB\t\t"]


def test_lines_that_are_only_wrapped_end_no_sentences():
    text = "It_P was_V\nlate_A ._. She_P\nleft_V ._. It_P\nrained_V ._.\n"
    assert sentences(opened(text, "a.txt").read()) == ["It|was|late|.", "She|left|.", "It|rained|."]


def test_a_word_without_a_tag_is_an_error_with_its_line():
    with pytest.raises(FormatError, match=r"a.txt, line 5: expected word_TAG, found 'No'"):
        opened(CLAWS + "No\n", "a.txt").read()


def test_edits_leave_the_rest_as_it_is():
    editor = Editor(opened(CLAWS, "a.txt"))
    editor.join("front")
    editor.split("Yes", 1)
    editor.split_sentence("of")
    editor["in front"].tag, editor["!"].lemma = xpos("A_B"), "!"
    passages = editor.passages()
    assert editor.source.write(passages).decode() == (
        "<s>\n^ in_front_A-B\nof_II33 snake_case_NN1 ._.\n</s>\n^ Y_ es_  !_!\n"
    )
    lost = [Feature.TAG_UNDERSCORES, Feature.LEMMAS, Feature.SPACING, Feature.INNER_SPACES]
    assert editor.source.losses("word_tag", passages) == [feature.value for feature in lost]
