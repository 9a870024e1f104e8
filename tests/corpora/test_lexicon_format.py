import datetime
import io

import openpyxl
import pytest

from corpora.formats import FormatError, lexicon
from corpora.formats.lexicon import Lexicon, read_word_list
from corpora.formats.tables import xlsx_bytes
from taggers.sentence import Sentence

TABLE = [
    ["cafés", "N(mv,x)", "café"],
    ["saw", "VBD", "see"],
    ["saw", "NN", "saw"],
    ["runs", "VBZ", "run"],
]
ROWS = [(form, f"\t{tag}\t", lemma) for form, tag, lemma in TABLE]


def lines(pattern):
    return "".join(pattern.format(*row) for row in TABLE)


def read(content, name="a.txt", **settings):
    return Lexicon(name, content.encode() if isinstance(content, str) else content, settings).read()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", lines("{}\t{}\t{}\n")),
        ("a.tsv", lines("{0}\t{2}\t{1}\t12\r\n\r\n")),
        ("a.tsv", lines("7\t{}\t{}\t{}\n").encode("utf-16")),
        ("a.tsv", lines("{}\t{}\t{}\n").replace("é", "e\u0301")),
        ("a.txt", "Words\n" + lines("{}  {} {}\n")),
        ("a.csv", "My words;;\n\nLemma;POS;Word form\n" + lines("{2};{1};{0}\n")),
        ("a.csv", lines('{},"{}",{}\n')),
        ("a.xlsx", xlsx_bytes([["form", "tag", "lemma"], *TABLE])),
        ("a.txt", "cafés\tN(mv,x) café\nsaw\tVBD see\tNN saw\nruns\tVBZ run\n"),
        ("a.txt", "cafés N(mv,x) café\nsaw VBD see NN saw\nruns VBZ run\n"),
        ("a.txt", "cafés café N(mv,x)\nsaw see VBD saw NN\nruns run VBZ\n"),
        ("a.csv", "vorm;tag;lemma\n" + lines("{};{};{}\n")),
    ],
    ids=range(12),
)
def test_every_layout_gives_the_same_entries(name, content):
    assert (read(content, name).rows, read(content, name).unusable) == (ROWS, [])


def test_universal_tags_and_features_find_their_columns():
    found = read("cats\tcat\tNOUN\tNumber=Plur\nand\tand\tCCONJ\t\n")
    assert found.rows == [("cats", "NOUN\t\tNumber=Plur", "cat"), ("and", "CCONJ\t\t_", "and")]


def test_an_entry_that_looks_like_a_header_is_an_entry():
    assert len(read("word\tNN\tword\nform\tNN\tform\ntags\tNNS\ttag\n").rows) == 3


def test_a_missing_lemma_is_unknown_and_a_quotation_mark_is_a_word():
    found = read('"\tQ "\n-\tDASH -\nfoo\tNN -\n')
    assert [(form, lemma) for form, _, lemma in found.rows] == [('"', '"'), ("-", "-"), ("foo", "")]
    assert read("cats\tNNS\n").rows == [("cats", "\tNNS\t", "")]


def test_unusable_lines_are_counted_by_number():
    found = read(lines("{}\t{}\t{}\n") + f"alone\n\tNN\tx\n{'x' * 301}\tNN\tx\n")
    assert (found.rows, found.unusable) == (ROWS, [5, 6, 7])


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        ("cats\ndogs\n", {}, "a.txt: no line has both a form and a tag"),
        ("cats\tNNS\n", {"column 1": "lemma"}, "no column is set to Form"),
        ("cats\tNNS\n", {"column 2": "ignore"}, "no column is set to the tags"),
        ("cats\tNNS\n", {"column 1": "form", "column 2": "form"}, "two columns are set to Form"),
        (lines("{}\t{}\t{}\n"), {}, "more than 3 entries"),
    ],
)
def test_an_error_names_the_cause(monkeypatch, content, settings, cause):
    monkeypatch.setattr(lexicon, "MAX_ENTRIES", 3)
    with pytest.raises(FormatError, match=cause):
        read(content, **settings)


def test_a_word_that_excel_has_made_a_date_is_refused():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [*TABLE, [datetime.date(2020, 4, 3), "CD", "3-4"]]:
        book.active.append(row)
    book.save(file)
    with pytest.raises(FormatError, match="the word in A5"):
        read(file.getvalue(), "a.xlsx")


def test_a_list_for_training_keeps_only_the_columns_of_the_gold_data(tmp_path):
    (path := tmp_path / "a.tsv").write_text("form\tupos\txpos\ncats\tNOUN\tNNS\n")
    assert read_word_list(path, [Sentence(["a"], ["DET\t\t"], [None])]).tags == ["NOUN\t\t"]


def test_one_unpaired_line_does_not_hide_treetaggers_layout():
    found = read("cafés\tN(mv,x) café\nsaw\tVBD see\tNN saw\nodd\tJJ\nruns\tVBZ run\n")
    assert (found.rows, found.unusable) == (ROWS, [3])
