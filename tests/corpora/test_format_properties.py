"""Round trips of every writable format, with awkward words."""

import os
import re
from dataclasses import replace
from itertools import cycle

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from corpora.formats import WRITABLE, Passage, open_bytes
from corpora.formats.base import Feature, clean, one_line
from corpora.formats.tables import open_workbook
from corpora.formats.tag_fields import one_field
from tests.corpora.xml_support import column, xpos

# Set TAGSIFT_EXAMPLES to search further.
quick = settings(
    max_examples=int(os.environ.get("TAGSIFT_EXAMPLES", 4)),
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
ANNOTATED = [name for name, format in WRITABLE.items() if format.holds_annotation]
AWKWARD = [
    *("_", "-", "#", "#tag", "# x", "%%", "<s>", "</s>", "<g/>", "<", ">", "<unknown>", "<!--"),
    *('"', '""', "'", "'=1", "=)", "+1", "-ing", "@a", ",", ";", "|", "/", "a/b", "a_b", "\\"),
    *("&", "&amp;", "]]>", "^", "[", "====", "1", "1-2", "0.5", "007", "1e5", "TRUE", "#N/A"),
    *("form", "sep=;", "New York", "é", "ж", "中", "😀", "\u200b", "\ufeff", "_x000D_", "."),
    *("a  b", "1\xa0000", "a\u2028b", "a\x85b", "a\x0bb", "a\x1fb", "a\x01b", "\x7f", "\uffff"),
]
letters = st.characters(exclude_categories=["Cc", "Cs", "Cn"])
values = st.sampled_from(AWKWARD) | st.text(letters, max_size=4).map(clean).filter(bool)
AWKWARD_TAGS = [
    *map(
        xpos, ["NN", "N(soort,ev)", "$,", "''", "PRP$", "-LRB-", "#", "<&>", "=", '"', "-", "0.5"]
    ),
    *map(xpos, ["a|b", "N(", "A=B", "#x", "a:b", "é"]),
    *("X\tNN\tA=B|C[x]=1,2", "X\t$(\t_", "PUNCT\t,\t_"),
]
tags = st.sampled_from(AWKWARD_TAGS)
# With a column that the file lacks, every row would change. `a|b` may be spelled as `a(b)`.
own_tags = st.sampled_from([tag for tag in AWKWARD_TAGS if tag[0] == "\t" and "|" not in tag])
words = st.tuples(values, tags, values, st.booleans())
texts = st.lists(st.lists(words, min_size=1, max_size=4), min_size=1, max_size=3)
EVERY_WORD = [
    [(x, tag, x, True), ("a", tag, x, True)] for x, tag in zip(AWKWARD, cycle(AWKWARD_TAGS))
]
# What a person would choose where the preview's guess, on so few and odd words, is wrong.
CHOSEN = {"encoding": "utf-8", "sentences": "marks", "column": "XPOS"}
HEADERLESS = {"header": "none", "column1": "form", "column2": "xpos", "column3": "lemma"}


def passages_of(text):
    passages = []
    for sentence in text:
        forms, written, lemmas, spaces = map(list, zip(*sentence, strict=True))
        spaces[-1] = True
        passages.append(Passage(forms, written, lemmas, spaces, [0] * len(forms)))
    return passages


def opened(name, data):
    own = HEADERLESS if name in ("treetagger", "tnt", "vertical") else {}
    own = {"encoding": "utf-8-sig"} if name == "csv" else own
    return open_bytes("a", data, {"format": name, **CHOSEN, **own})


def label(tag):
    return [field for field in tag.split("\t") if field not in ("", "_")]


def spelled(value):
    """Files differ in the spaces that they keep, and XML has no place for control characters."""
    return one_line(re.sub("[\x01-\x1f\ufffd\uffff]", " ", value))


def assert_kept(name, ours, theirs):
    lacking, forms = WRITABLE[name].lacks, column(ours, "forms")
    if Feature.INNER_SPACES in lacking:
        forms = ["_".join(form.split()) for form in forms]
    assert [*map(spelled, column(theirs, "forms"))] == [*map(spelled, forms)]
    assert [*map(one_field, column(theirs, "tags"))] == [*map(one_field, column(ours, "tags"))]
    if {Feature.TAG_FIELDS, Feature.UPOS}.isdisjoint(lacking):
        assert [*map(label, column(theirs, "tags"))] == [*map(label, column(ours, "tags"))]
    if Feature.SENTENCES not in lacking:
        assert [len(p.forms) for p in theirs] == [len(p.forms) for p in ours]
    if Feature.SPACING not in lacking:
        assert column(theirs, "spaces") == column(ours, "spaces")
    if Feature.LEMMAS not in lacking:
        for lemma, read in zip(column(ours, "lemmas"), column(theirs, "lemmas"), strict=True):
            # These are how files say that there is no lemma.
            assert (
                spelled(read) == spelled(lemma) if read else lemma in (None, "_", "-", "<unknown>")
            )


@pytest.mark.parametrize("name", ANNOTATED)
@quick
@given(texts)
@example(EVERY_WORD)
def test_a_new_file_reads_as_what_was_written_and_comes_back_unchanged(name, text):
    data = WRITABLE[name].render(passages_of(text), "a")
    source = opened(name, data)
    assert_kept(name, passages_of(text), read := source.read())
    assert source.write(read) == data


@quick
@given(texts)
@example(EVERY_WORD)
def test_plain_text_keeps_every_visible_character(text):
    def visible(passages):
        return [c for c in "".join(column(passages, "forms")) if c.isprintable() and c != " "]

    passages = passages_of(text)
    assert visible(opened("text", WRITABLE["text"].render(passages, "a")).read()) == visible(
        passages
    )


def places(name, data):
    """Pieces that each hold at most one word."""
    if name == "xlsx":
        return list(open_workbook(data, {}).rows())
    if name == "folia":  # Its words have several lines, and its head declares what they use.
        return re.split(b"(?=<w |</w>)", data)[1:]
    return data.replace(b" ", b"\n").split(b"\n") if name.startswith("word") else data.split(b"\n")


@pytest.mark.parametrize("name", ANNOTATED)
@quick
@given(texts, st.dictionaries(st.integers(0, 11), st.tuples(own_tags, values), min_size=1))
@example(
    [[("a", xpos("NN"), "a", True)]] * len(AWKWARD),
    {i: (xpos("$,"), x) for i, x in enumerate(AWKWARD)},
)
def test_an_export_differs_only_where_something_was_changed(name, text, changes):
    source = opened(name, before := WRITABLE[name].render(passages_of(text), "a"))
    passages = [replace(p, tags=p.tags.copy(), lemmas=p.lemmas.copy()) for p in source.read()]
    every = [(passage, i) for passage in passages for i in range(len(passage.forms))]
    changed = {number % len(every): change for number, change in changes.items()}
    for number, (tag, lemma) in changed.items():
        passage, i = every[number]
        upos, _, feats = passage.tags[i].split("\t")
        passage.tags[i] = upos + tag + feats
        passage.lemmas[i] = None if Feature.LEMMAS in WRITABLE[name].lacks else lemma
    after = source.write(passages)
    assert_kept(name, passages, opened(name, after).read())
    pairs = zip(places(name, before), places(name, after), strict=True)
    assert sum(old != new for old, new in pairs) <= len(changed)


@pytest.mark.parametrize("name", ["conllu", "tsv", "csv", "pyrrha", "tei", "folia"])
@quick
@given(texts)
@example(EVERY_WORD)
def test_a_file_that_names_its_columns_is_recognised_whatever_its_words(name, text):
    format = WRITABLE[name]
    source = open_bytes("a" + format.suffixes[0], format.render(passages_of(text), "a"))
    assert source.format.name == name
    assert_kept(name, passages_of(text), source.read())


@pytest.mark.parametrize("name", ["tei", "folia"])
def test_a_tag_gets_no_brackets_in_a_file_that_has_none(name):
    source = opened(name, WRITABLE[name].render(passages_of([[("a", xpos("PP"), "a", True)]]), "a"))
    (passage,) = source.read()
    passage.tags = [xpos("NN|UTR")]
    assert opened(name, source.write([passage])).read()[0].tags == passage.tags
