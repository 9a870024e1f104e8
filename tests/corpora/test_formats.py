import unicodedata

import pytest

from corpora import formats
from corpora.formats.base import FormatError
from tests.building import conllu

GOLD = (
    "# text = één café\n"
    + conllu("één/één/NUM/TW café/café/NOUN/N(soort,ev)")
    + conllu("ja/ja/INTJ/TSW")
)
SAMPLES = {"conllu": GOLD, "text": "één café\n\nja\n"}
SAVED = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "more blank lines": lambda text: ("\n" + text.replace("\n\n", "\n \n\n")).encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
}


def source(content, name="f.conllu"):
    return formats.decode(name, content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("format", formats.FORMATS.values(), ids=formats.FORMATS)
class TestEveryFormat:
    @pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
    def test_reads_a_file_as_people_save_it_like_a_clean_one(self, format, save):
        name, text = "f" + format.suffixes[0], SAMPLES[format.name]
        read = [passage.sentence() for passage in source(save(text), name).read()]
        assert [sentence.forms for sentence in read] == [["één", "café"], ["ja"]]
        assert read == [passage.sentence() for passage in source(text, name).read()]

    def test_written_annotation_reads_back(self, format):
        file = source(SAMPLES[format.name], "f" + format.suffixes[0])
        passages = file.read()
        passages[0].tags[1], passages[0].lemmas[1] = "X\tN(a,b)\tA=B", "new lemma"
        again = source("".join(file.write(passages))).read()
        assert (again[0].tags[1], again[0].lemmas[1]) == ("X\tN(a,b)\tA=B", "new lemma")

    def test_an_empty_file_is_refused(self, format):
        with pytest.raises(FormatError, match="has no words"):
            source(" \n", "f" + format.suffixes[0]).read()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conllu("a") + "1\tb\tb\n", "f.conllu, line 3: expected 10 columns, found 3"),
        (
            "1 a a _ _ _ _ _ _ _\n",
            "line 1: expected 10 columns, found 1 .columns are separated by tabs",
        ),
        (conllu("a").rstrip() + "\tx\n", "line 1: expected 10 columns, found 11"),
        (conllu("a").rstrip() + "\n" + conllu("b"), "line 2: expected word ID 2.*blank line"),
        (conllu("a b").replace("2", "x"), "line 2: expected word ID 2, found 'x'"),
        (conllu("a").replace("a", ""), "line 1: the FORM column is empty"),
        (conllu("a " * 2001), "line 2001: a sentence may have at most 2,000 words"),
        (conllu("a b c") * 200 + conllu("a\0b"), "line 801: a NUL character"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(200), "f.conllu: this is not a text file"),
    ],
    ids=range(9),
)
def test_an_error_names_file_line_and_cause(content, message):
    with pytest.raises(FormatError, match=message):
        source(content).read()


def test_other_formats_are_refused_rather_than_read_as_text():
    with pytest.raises(FormatError, match=r"a.xml: .xml files cannot be read"):
        source("<TEI/>", "a.xml")


def test_conllu_saved_as_txt_is_still_conllu():
    assert source(GOLD, "gold.txt").format.name == "conllu"


def test_plain_text_cannot_be_gold():
    with pytest.raises(FormatError, match="cannot be gold"):
        source("Some text.", "a.txt").read_gold()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Москва — столица России, крупнейший город страны.", "cp1251"),
        ("Wczoraj poszłam do sklepu, żeby kupić świeże bułki.", "cp1250"),
        ("Él comió piña mañana, según dijo el niño.", "cp1252"),
    ],
)
def test_windows_code_pages_are_told_apart(text, encoding):
    assert source(text.encode(encoding), "a.txt").text == text


def test_a_column_that_is_empty_throughout_is_unknown():
    (passage,) = source(conllu("a/_/DET/_/Definite=Ind b/b/NOUN c")).read_gold()
    assert passage.tags == ["DET\t\tDefinite=Ind", "NOUN\t\t_", None]
    assert passage.lemmas == [None, "b", None]


def test_only_the_chosen_columns_make_the_tag():
    assert source(GOLD).read_gold(["XPOS"])[0].tags == ["\tTW\t", "\tN(soort,ev)\t"]


def test_a_change_touches_only_its_cell():
    text = (
        "# text_en = a=b\r\n# a note\r\n1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\r\n"
        '1\tde\tde\tADP\tP\t_\t2\tcase\t_\tGloss=cat\r\n2\t"\tcafe\u0301\tDET\tD\t_\t_\t_\t_\t_\r\n'
        "2.1\tx\tx\t_\t_\t_\t_\t_\t_\t_\r\n\r\n# the end"
    )
    file = source(text)
    (passage,) = file.read()
    assert passage.forms == ["de", '"']
    passage.tags[0] = "ADP\tVZ\t"
    assert "".join(file.write([passage])) == text.replace("\tP\t", "\tVZ\t")


def test_a_remark_replaces_an_older_one_and_keeps_the_rest_of_misc():
    file = source("1\ta\t_\t_\t_\t_\t_\t_\t_\tDoubt=0.9|Gloss=x\n")
    (passage,) = file.read()
    passage.remarks = ["Doubt=0.1"]
    assert "".join(file.write([passage])).endswith("\tGloss=x|Doubt=0.1\n")


def test_text_becomes_conllu_with_its_spacing_on_one_line():
    link = "https://example.org/" + "x" * 280
    file = source(f"It broke\nat {link}, sadly.", "my notes.txt")
    lines = "".join(file.write(file.read())).splitlines()
    assert lines[2:4] == ["# sent_id = my_notes-1", f"# text = It broke at {link}, sadly."]
    assert lines[7] == f"4\t{link}\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No"
