"""Files that are read and written a part at a time."""

import io
import zipfile
from random import Random

import pytest

from corpora import formats
from corpora.formats import FORMATS, FormatError, archive, decoding, memory, tagged_text
from corpora.formats.columns import parts, plan
from tests.building import conllu
from tests.corpora.format_samples import opened, opened_sample, sample, story, tabbed, zipped
from tests.corpora.xml_support import Editor, sentences

STREAMED = [name for name, format in FORMATS.items() if format.streams]
TIMES = 6


def repeated(name):
    if FORMATS[name].renderer and name != "conllu":
        return FORMATS[name].render(story() * TIMES, "story")
    return sample(name) * TIMES


def shrink(monkeypatch, rows):
    monkeypatch.setattr(decoding, "BLOCK", 200)
    monkeypatch.setattr(parts, "PART_ROWS", rows)
    monkeypatch.setattr(plan, "_PAGE_ROWS", rows + 2)
    monkeypatch.setattr(tagged_text, "PART_WORDS", rows)
    monkeypatch.setattr(memory, "_PIECE_CHARACTERS", 1)
    monkeypatch.setattr(memory, "_MOST_REMEMBERED", 3)


@pytest.mark.parametrize("name", STREAMED)
def test_small_parts_give_what_one_part_gives(name, monkeypatch):
    whole, random = opened_sample(name, repeated(name)), Random(0)
    read, editor = whole.read(), Editor(whole)
    for _ in range(30):
        editor.edit_at_random(random)
    edited, documents = editor.passages(), 0
    for passage in edited:
        documents += passage.starts_document is not None
        passage.deleted = documents in (1, 4, 5)
    written, settings = whole.write(edited), whole.settings
    for rows in (1, 7):
        shrink(monkeypatch, rows)
        source = formats.open_binary(whole.name, io.BytesIO(repeated(name)), settings)
        assert (list(source.passages()), source.write(edited)) == (read, written)


@pytest.mark.parametrize("name", STREAMED)
def test_a_passage_comes_before_the_file_is_read_and_none_takes_it_whole(name, monkeypatch):
    class Watched(io.BytesIO):
        def read(self, size=-1):
            assert 0 <= size <= decoding.BLOCK
            return super().read(size)

    data = repeated(name)
    settings = opened_sample(name, data).settings
    shrink(monkeypatch, 5)
    source = formats.open_binary("a", Watched(data * 2000), settings)
    next(source.passages(columns=["XPOS"]))
    assert 0 < source.share_read() < 0.5
    source = formats.open_binary("a", Watched(data), settings)
    assert source.write(source.again())
    source.losses("tnt", source.again())


def test_a_long_file_follows_or_refuses_an_edit_as_a_short_one_does(monkeypatch):
    shrink(monkeypatch, 7)
    editor = Editor(opened("<s>\na\tX\n<name>\nb\tX\nc\tX\n</name>\n</s>\n" * 20, "a.vrt"))
    assert [editor.split_sentence(at) for at in (44, 43)] == [
        "The file has <name> around this place.",
        None,
    ]


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 1000])
def test_quotations_and_capitals_count_across_parts(monkeypatch, rows):
    shrink(monkeypatch, rows)
    text = "a - " * 12 + '" b - c . " D e . f g . . ) H'
    source = opened(text.replace(" - ", "\n\n").replace(" ", "\n"), format="tsv", sentences="both")
    assert sentences(source.read())[13:] == ['c|.|"', "D|e|.|f|g|.|.|)", "H"]


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [("a.tsv", "\tNN\t0.5", "the word is missing"), ("a.csv", "x,NN,7", "a confidence is")],
)
def test_an_error_in_a_late_part_has_its_line(monkeypatch, name, row, cause):
    text = "word\tpos\tscore\n" + "a\tNN\t0.5\n\n" * 1500 + row
    source = opened(text.replace("\t", ",") if name == "a.csv" else text, name)
    monkeypatch.setattr(parts, "PART_ROWS", 500)
    with pytest.raises(FormatError, match=f"{name}, line 3002: {cause}"):
        list(source.passages())


def test_what_shows_only_late_in_a_file_counts_for_its_first_passage(monkeypatch):
    shrink(monkeypatch, 2)
    text = conllu("a/a/DET") * 50 + "# meta::genre = news\n" + conllu("b/b/X/Y")
    first = next(opened(text, "a.conllu").passages())
    assert (first.tags, first.metadata) == (["DET\t_\t"], {"genre": "news"})
    table = tabbed("word  upos  xpos\n" + "a  DET  _\n\n" * 50 + "b  X  Y\n")
    assert next(opened(table, format="tsv", encoding="utf-8").passages()).tags[0] == "DET\t_\t"


def test_the_first_analyses_say_how_all_parts_are_read(monkeypatch):
    shrink(monkeypatch, 7)
    text = "a\tNN a 0.9\tVB a 0.1\n\n" * 50 + "b\tNOUN b 1.0\n\n" * 50
    assert opened(text, format="treetagger", sentences="both").read()[-1].tags == ["\tNOUN\t"]


def test_a_late_lemma_that_the_encoding_lacks_makes_the_whole_file_utf8(monkeypatch):
    shrink(monkeypatch, 2)
    source = opened(conllu("é", "b").encode("cp1252"), "a.conllu", encoding="cp1252")
    passages = source.read()
    passages[1].lemmas = ["ж"]
    assert source.write(passages).decode() == conllu("é", "b/ж")


def test_only_formats_that_stream_may_be_larger_than_what_is_held_in_memory(monkeypatch):
    monkeypatch.setattr(archive, "MB", 10)
    monkeypatch.setattr(archive, "MAX_FILE_MB", 1)
    files = formats.unpack_binary(
        "a.zip", io.BytesIO(zipped({"a": sample("tsv"), "b": sample("tei")}))
    )
    assert formats.open_binary(*next(files)).read()
    with pytest.raises(FormatError, match="b: the file is larger than 1 MB"):
        formats.open_binary(*next(files))
    with pytest.raises(FormatError, match="a is larger than 2,000 MB"):
        next(formats.unpack_binary("a.zip", io.BytesIO(zipped({"a": "x" * 20_001}))))


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINE", 1000)
    source = opened("a_X\n" + "b_X " * 400, format="word_tag")
    shrink(monkeypatch, 1000)
    with pytest.raises(FormatError, match="line 2: a line may have at most 1,000 characters"):
        source.read()


def test_a_sheet_that_declares_entities_is_refused():
    with zipfile.ZipFile(io.BytesIO(sample("xlsx"))) as book:
        files = {name: book.read(name) for name in book.namelist()}
    sheet = files[name := "xl/worksheets/sheet1.xml"].replace(b"Niemand", b"Nie&m;")
    files[name] = b'<!DOCTYPE worksheet [<!ENTITY m "mand">]>' + sheet[sheet.index(b"<worksheet") :]
    with pytest.raises(FormatError, match="damaged"):
        opened(zipped(files), "a.xlsx").read()
