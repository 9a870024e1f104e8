import io
import unicodedata

import pytest

from corpora import formats
from corpora.formats import decoding, sheets
from corpora.formats.base import FormatError
from corpora.formats.paths import Stream
from taggers.sentence import Multiword
from taggers.tokeniser import Tokeniser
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
    return formats.open_bytes(name, content.encode() if isinstance(content, str) else content)


def stream(content, name="f.conllu"):
    return Stream(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize("format", [formats.FORMATS[name] for name in SAMPLES], ids=SAMPLES)
class TestStreamedFormats:
    @pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
    def test_reads_a_file_as_people_save_it_like_a_clean_one(self, format, save):
        name, text = "f" + format.suffixes[0], SAMPLES[format.name]
        read = [passage.sentence() for passage in source(save(text), name).read()]
        assert [sentence.forms for sentence in read] == [["één", "café"], ["ja"]]
        assert read == [passage.sentence() for passage in source(text, name).read()]

    @pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
    def test_streams_in_small_blocks_what_it_reads_whole(self, format, save, monkeypatch):
        name, data = "f" + format.suffixes[0], save(SAMPLES[format.name])
        file = source(data, name)
        passages = file.read()
        monkeypatch.setattr(decoding, "BLOCK", 1)
        blocks = decoding.blocks(io.BytesIO(data), file.settings["encoding"])
        streamed = list(format.sheets(blocks, Tokeniser(), "f"))
        assert [sheet.forms for sheet in streamed if sheet.forms] == [p.forms for p in passages]
        assert "".join(line for s in streamed for line in s.lines) == file.conllu(passages)

    def test_an_empty_file_is_refused(self, format):
        with pytest.raises(FormatError, match="has no words"):
            source(" \n", "f" + format.suffixes[0]).read()
        with pytest.raises(FormatError, match=r"f\.\w+: the file has no words"):
            list(stream(" \n", "f" + format.suffixes[0]).sheets(Tokeniser()))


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
    with pytest.raises(FormatError, match=message):
        list(stream(content).sheets(Tokeniser()))


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(b"\xff", "unreadable bytes"), (b"\xc3", "unreadable bytes"), (b"\0", "a NUL"), (b"1", "exp")],
)
def test_an_error_in_a_late_block_has_its_line(monkeypatch, ending, cause):
    monkeypatch.setattr(decoding, "BLOCK", 1000)
    data = (GOLD * 100 + "#\n" * 2500).encode() + ending
    with pytest.raises(FormatError, match=f"f.conllu, line 3101: {cause}"):
        list(stream(data).sheets(Tokeniser()))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ascii_length", [4994, 4995, 4996])
def test_the_encoding_may_show_late_in_the_file(monkeypatch, encoding, ascii_length):
    monkeypatch.setattr(decoding, "BLOCK", 1000)
    text = "a" * ascii_length + " comió piña mañana, según dijo el niño." * 200
    assert source(text.encode(encoding), "a.txt").file.text == text


def ranged(*rows):
    """One sentence of `ID FORM` or `ID FORM MISC` rows."""
    cells = [[*row.split(), "_"] for row in rows]
    return "".join("\t".join([*row[:2], *"_" * 7, row[2]]) + "\n" for row in cells) + "\n"


def test_multiword_tokens_are_read_with_spacing_that_reads_well():
    rows = ["1-2 del", "1 de", "2 el", "3-4 don't SpaceAfter=No", "3 do", "4 n't", "5 ."]
    (passage,) = source(ranged(*rows)).read()
    assert passage.multiwords == [Multiword(0, 2, "del"), Multiword(2, 4, "don't")]
    assert passage.spaces == [True, True, False, False, True]
    assert "".join(sheets.new_text([passage], "f")).endswith("del don't.\n" + ranged(*rows))


@pytest.mark.parametrize(
    "span", ["0-1", "2-2", "3-2", "2-3", "3-4", "3-" + "9" * 5000], ids=range(6)
)
def test_a_range_that_does_not_fit_is_no_multiword_token(span):
    (passage,) = source(ranged("1-2 ab", "1 a", f"{span} x", "2 b", "3 c")).read()
    assert passage.multiwords == [Multiword(0, 2, "ab")]


def test_a_document_starts_however_many_comments_follow():
    (passage,) = source("# newdoc id = d\n" + "#\n" * 2500 + conllu("a")).read()
    assert (passage.starts_document, passage.locators) == ("d", [2502])


def test_other_formats_are_refused_rather_than_read_as_text():
    with pytest.raises(FormatError, match=r"a.html: .html files cannot be read"):
        source("<html>Some text</html>", "a.html")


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
    assert source(text.encode(encoding), "a.txt").file.text == text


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
    assert file.write([passage]).decode() == text.replace("\tP\t", "\tVZ\t")


def test_a_remark_replaces_an_older_one_and_keeps_the_rest_of_misc():
    (sheet,) = stream("1\ta\t_\t_\t_\t_\t_\t_\t_\tDoubt=0.9|Gloss=x\r\n").sheets(Tokeniser())
    written = sheets.annotated(sheet, [None], [None], (("Doubt=",), ["Doubt=0.1"]))
    assert written.endswith("\tGloss=x|Doubt=0.1\r\n")


def test_text_becomes_conllu_with_its_spacing_on_one_line():
    link = "https://example.org/" + "x" * 280
    file = source(f"It broke\nat {link}, sadly.", "my notes.txt")
    lines = file.write(file.read()).decode().splitlines()
    assert lines[2:4] == ["# sent_id = my_notes-1", f"# text = It broke at {link}, sadly."]
    assert lines[7] == f"4\t{link}\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No"


def test_metadata_belongs_to_the_document_that_it_stands_in():
    text = (
        "# meta::a = 1\n"
        + conllu("a")
        + "# newdoc\n"
        + conllu("b")
        + "# meta::b = x=y\n"
        + conllu("c")
    )
    assert [passage.metadata for passage in source(text).read()] == [{"a": "1"}, {"b": "x=y"}, {}]
