"""One word a row: any header, CSV and workbooks."""

import csv
import datetime
import io

import openpyxl
import pytest

from corpora.formats import FORMATS, FormatError, Remark, open_file
from corpora.formats.base import Feature
from tests.corpora.format_samples import FROG, exported, opened, saved, story, tabbed
from tests.corpora.xml_support import FILES, Editor, column, sentences, xpos
from tests.support import needs_shared

ROWS = [
    ["word", "pos", "lemma"],
    ["Het", "LID", "het"],
    ['"', "LET", '"'],
    ["huis", "N(a,b)", "huis"],
]
WORDS = [(["Het", '"', "huis"], [xpos("LID"), xpos("LET"), xpos("N(a,b)")], ["het", '"', "huis"])]


def as_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def as_book(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def words(source):
    return [tuple(passage.sentence()[:3]) for passage in source.read()]


CONTAINERS = {
    "a.tsv": as_tsv,
    "tabs.csv": as_tsv,
    "tabs.txt": as_tsv,
    "a.csv": as_csv,
    "semicolons.csv": lambda rows: as_csv(rows, delimiter=";"),
    "semicolons.txt": lambda rows: as_csv(rows, delimiter=";"),
    "from-r.tsv": lambda rows: as_csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
    "a.xlsx": lambda rows: saved(as_book(rows)),
}
LAYOUTS = {
    "clean": ROWS,
    "a title": [["My corpus, version 2"], [], *ROWS],
    "a padded title": [["Words", "", ""], ["", "", ""], *ROWS],
    "empty rows": [[], ROWS[0], ["", "", ""], *ROWS[1:], [], []],
    "another order": [row[::-1] for row in ROWS],
    "other names": [[" Token ", "PoS-tag", "LEMMAS"], *ROWS[1:]],
    "an empty first column": [["", *row] for row in ROWS],
    "more columns": [[name, *row, ""] for name, row in zip(["id", *"789"], ROWS, strict=True)],
    "padded cells": [[f"{cell} " for cell in row] for row in ROWS],
    "the header again": [*ROWS[:2], ROWS[0], *ROWS[2:]],
}


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("rows", LAYOUTS.values(), ids=LAYOUTS)
def test_tables_as_people_save_them(name, rows):
    source = opened(CONTAINERS[name](rows), name)
    assert words(source) == WORDS
    assert source.write(source.read()) == source.file.data


@pytest.mark.parametrize("name", CONTAINERS)
def test_columns_without_a_header_in_any_container(name):
    assert words(opened(CONTAINERS[name](ROWS[1:]), name)) == WORDS


@pytest.mark.parametrize("title", [["My corpus"], ["My corpus", "", ""]])
def test_a_title_above_columns_without_a_header_is_no_word(title):
    assert words(opened(as_tsv([title, [], *ROWS[1:]]))) == WORDS


def test_a_space_may_follow_each_comma():
    assert words(opened('word, pos\nhuis, "N(a,b)"\n', "a.csv"))[0][1] == [xpos("N(a,b)")]


@pytest.mark.parametrize(
    ("text", "name", "roles"),
    [
        ("word  NN  word\ntags  NNS  tag\n", "treetagger", "form xpos lemma"),
        ("cats  cat  NNS\nran  run  VBD\n", "tsv", "form lemma xpos"),
        ("1  cats  NOUN  NNS  A=B\n1  ran  VERB  VBD  _\n", "tsv", "number form upos xpos feats"),
        ("cats  NNS  0.5\nran  VBD  1.0\n", "tnt", "form analyses other"),
        ("%% tagged\ncats    NNS\nran      VBD\n", "tnt", "form xpos"),
        ("The DT\ncats NNS\nran VBD\n", "tnt", "form xpos"),
        ("<s>\ncats\nran\n</s>\n", "vertical", "form"),
        ("word  pos  gloss\ncats  NOUN  x\n", "tsv", "form upos other"),
        ("Forme  Catégorie\ncats  NNS\n", "tsv", "form other"),
        ("graphie  lemma  pos\ncats  cat  NNS\n", "tsv", "form lemma xpos"),
    ],
)
def test_layouts_are_told_from_their_cells(text, name, roles):
    settings = opened(tabbed(text), "a.txt").settings
    assert settings["format"] == name
    assert [role for key, role in settings.items() if "column" in key] == roles.split()


@pytest.mark.parametrize(
    "text",
    [
        "\tIt was late.\n\tShe left.\n",
        "A:\tso what did you do then\nB:\twell I went home again\n",
        "Word, lemma and tag are three things.\nThey differ.\n",
        "Yes and/or no.\nSee http://a.example/b\n",
        "cats\nran\naway\n",
    ],
)
def test_prose_is_not_taken_for_a_table(text):
    assert opened(text, "a.txt").format.name == "text"


def test_any_header_can_be_named_and_guesses_yield():
    text = tabbed("x  y  z\ncats  NNS  cat\n")
    assert words(opened(text, header="1")) == [(["cats"], [xpos("NNS")], ["cat"])]
    assert words(opened(text, header="1", column3="xpos")) == [(["cats"], [xpos("cat")], ["NNS"])]


@pytest.mark.parametrize(
    ("name", "text", "settings", "message"),
    [
        ("f.tsv", as_tsv([*ROWS, ["a", "N"]]), {}, "f.tsv, line 5: expected 3 columns, found 2"),
        ("f.tsv", as_tsv([*ROWS, ["a N a"]]), {}, "line 5: .* found 1 .are they separated"),
        ("f.tsv", as_tsv([*ROWS, ["", "N", "a"]]), {}, "line 5: the word is missing"),
        ("f.csv", 'word,pos\n"a\nb",N\nc,N(a,b)\n', {}, "line 4: the header has 2 columns, but"),
        ("f.csv", 'word,pos\na,N\n",LET\nb,N\n', {}, "line 3: a quotation mark is not closed"),
        ("f.tsv", as_tsv(ROWS), {"column1": "other"}, "no column is set to hold the words"),
        ("f.tsv", as_tsv(ROWS), {"column2": "form", "column3": "form"}, "two columns are set"),
        ("f.tsv", as_tsv(ROWS), {"column2": "noun"}, "column2 cannot be 'noun'; choose from form"),
        ("f.tsv", as_tsv(ROWS), {"encoding": "rot13"}, "there is no encoding 'rot13'"),
        ("f.tsv", FROG.replace("0.800000", "80"), {}, "line 3: a confidence is a number from 0"),
        ("f.tsv", "a\t" * 300, {}, "at most 200 columns"),
        ("f.tsv", as_tsv(ROWS[:1]), {}, "f.tsv: the file has no words"),
        ("f.csv", "", {}, "f.csv: the file has no words"),
    ],
    ids=range(13),
)
def test_an_error_names_file_line_and_cause(name, text, settings, message):
    with pytest.raises(FormatError, match=message):
        opened(text, name, **settings).read()


def test_the_choices_can_be_shown_for_a_file_with_a_bad_row():
    assert opened(as_tsv([*ROWS, ["a"]])).settings["column3"] == "lemma"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He said : " Go ! " ( Yes . ) She left', 'He said : " Go ! "/( Yes . )/She left'),
        ('Stop . " Why ? " he asked . . . No', 'Stop ./" Why ? " he asked . . ./No'),
        ("no capitals . at all", "no capitals ./at all"),
        ("A heading  It runs . It ends . Now", "A heading/It runs ./It ends ./Now"),
        ("Dr . No  It ends .  Now .", "Dr . No/It ends ./Now ."),
        ("Every  other  row  .  Is  empty", "Every other row ./Is empty"),
    ],
)
def test_sentences_where_the_file_marks_few_or_none(text, expected):
    found = opened(text.replace(" ", "\n")).read()
    assert "/".join(" ".join(passage.forms) for passage in found) == expected


def test_words_without_any_stop_are_cut_into_sentences_that_fit_a_screen():
    assert [len(passage.forms) for passage in opened("la\n" * 600).read()] == [250, 250, 100]


def test_a_bare_list_gets_the_columns_that_it_needs():
    for header, added in [("", ""), ("word\n", "word\tupos\txpos\tlemma\tstate\tdoubt\n")]:
        source = opened(header + "#\nran\n")
        (passage,) = source.read()
        passage.tags[1], passage.lemmas[1] = "VERB\tVBD\t_", "run"
        passage.remarks = [Remark("machine", None), Remark("machine", 0.5)]
        assert source.write([passage]).decode() == added + tabbed(
            "#  ~  ~  ~  machine  ~\nran  VERB  VBD  run  machine  0.5000\n"
        )


def test_an_empty_column_of_tags_is_filled_with_either_kind():
    source = opened("word,pos\nran,\n", "a.csv")
    (passage,) = source.read()
    passage.tags = ["VERB\t\t"]
    assert source.write([passage]) == b"word,pos\nran,VERB\n"


def test_other_columns_and_ids_follow_splits_and_joins():
    editor = Editor(opened(tabbed("sent  word  note\na  ab  x\na  c  y\nb  d  z\nb  e  w\n")))
    editor.split("ab", 1)
    editor.split_sentence("b")
    editor.join_sentences("d")
    editor.join("e")
    assert exported(editor) == tabbed(
        "sent  word  note\na  a  x\na-2  b  ~\na-2  c  y\na-2  d e  z+w\n"
    )


def test_what_a_file_cannot_mark_is_named_as_lost():
    editor = Editor(source := opened("It\nran\n.\nIt\nfell\n"))
    assert source.losses("tsv", editor.passages()) == []
    editor.join_sentences(3)
    editor.split("fell", 2)
    lost = [Feature.SPACING.value, Feature.JOINED_SENTENCES.value]
    assert source.losses("tsv", editor.passages()) == lost


class TestSpreadsheets:
    def test_csv_keeps_its_quoting_and_no_new_cell_is_a_formula(self):
        editor = Editor(opened('"word";pos;"lemma"\r\n"a";N;"x"\r\n=1+1;N;y\r\n', "a.csv"))
        editor["a"].lemma, editor["a"].tag, editor["=1+1"].lemma = "b", xpos("N;M"), "@x"
        assert exported(editor) == '"word";pos;"lemma"\r\n"a";"N;M";"b"\r\n=1+1;N;\'@x\r\n'
        assert opened(exported(editor), "a.csv").read()[0].lemmas == ["b", "@x"]

    @pytest.mark.parametrize("name", ["csv", "xlsx"])
    def test_text_stays_text(self, name):
        passages, forms = story()[:1], ["=)", "'=)", "-ing", "007", "-5"]
        passages[0].forms = forms
        data = FORMATS[name].render(passages, "a")
        assert opened(data, f"a.{name}").read()[0].forms == forms
        if name == "csv":
            cells = [row[1] for row in csv.reader(io.StringIO(data.decode()))]
            assert cells[1:] == ["'=)", "''=)", "'-ing", "007", "-5"]
        else:
            cells = openpyxl.load_workbook(io.BytesIO(data)).active["B"]
            assert {cell.data_type for cell in cells} == {"s"}

    def test_a_workbook_keeps_its_other_sheets_and_its_formatting(self):
        book = as_book(ROWS)
        book.active["A4"].font = openpyxl.styles.Font(bold=True)
        book.create_sheet("About", 0)["A1"] = "Notes"
        editor = Editor(opened(saved(book), "a.xlsx"))
        editor.split("Het", 1)
        editor["huis"].lemma = "=huis"
        again = openpyxl.load_workbook(io.BytesIO(editor.source.write(editor.passages())))
        assert [cell.value for cell in again["Sheet"]["A"]] == ["word", "H", "et", '"', "huis"]
        assert again["Sheet"]["A5"].font.bold
        assert (again["Sheet"]["C5"].data_type, again["About"]["A1"].value) == ("s", "Notes")

    def test_numbers_are_read_as_they_are_shown(self):
        book = as_book([["word"], [1984], [2.5], [0.5]])
        book.active["A4"].number_format = "0%"
        assert sentences(opened(saved(book), "a.xlsx").read()) == ["1984|2.5|50%"]

    @pytest.mark.parametrize("value", [datetime.date(2020, 3, 1), "#NAME?"])
    def test_a_word_that_excel_has_spoiled_is_refused(self, value):
        assert opened(saved(as_book([["word", "when"], ["a", value]])), "a.xlsx").read()
        with pytest.raises(FormatError, match=r"line 3: Excel has made .* of the word in A3"):
            opened(saved(as_book([["word"], ["a"], [value]])), "a.xlsx").read()

    def test_more_rows_than_a_sheet_holds_are_refused(self, monkeypatch):
        monkeypatch.setattr("corpora.formats.worksheets.MAX_ROWS", 3)
        with pytest.raises(FormatError, match="at most 3 rows; use CSV"):
            opened(as_tsv(ROWS)).convert(story(), "xlsx")


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("cwb.vrt", 16, ("Seine", xpos("PPOSAT"), None)),
        ("galahad.tsv", 21, ("Hebban", xpos("VRB(finiteness=fin,tense=past)"), "hebben")),
        ("header-order.tsv", 1, ("scholen", xpos("NOU"), "school")),
        ("pyrrha.csv", 354, ("De", xpos("PRE"), "de")),
    ],
)
def test_columns_that_users_bring(name, count, first):
    passages = open_file(FILES / "columns" / name).read()
    assert len(column(passages, "forms")) == count
    assert (passages[0].forms[0], passages[0].tags[0], passages[0].lemmas[0]) == first
