"""Zips and Word documents, and the limits on what they unpack to."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from corpora import formats
from corpora.formats import FormatError, archive, unpack, workbook
from tests.corpora.format_samples import opened, sample, saved, word_document, zipped


def test_a_zip_gives_what_a_person_put_in_it():
    junk = dict.fromkeys(["__MACOSX/._b.txt", "d/.DS_Store", "d/~$a.docx", "d/"], "")
    files = {"d/b.txt": "B", "../../a.txt": "A", **junk}
    assert list(unpack("a.zip", zipped(files))) == [("a.txt", b"A"), ("d/b.txt", b"B")]


def with_password():
    data = bytearray(zipped({"a.txt": "a"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def understated():
    data = bytearray(zipped({"a.txt": "a" * 100_000}))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (10).to_bytes(4, "little")
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({}), "a.zip: the zip holds no files"),
        (zipped({"a.txt": "a"})[:-10], "a.zip: the file is damaged"),
        (understated(), "a.zip: the file is damaged"),
        (with_password(), "protected by a password"),
        (zipped({"a.txt": "a"}, zipfile.ZIP_BZIP2), "its compression is unusual"),
        (zipped(dict.fromkeys("abcd", "")), "holds more than 3 files"),
        (zipped({"a.txt": "a" * 1500}), "a.txt is larger than 1 MB"),
        (zipped(dict.fromkeys("abc", "a" * 900)), "unpacks to more than 2 MB"),
        (zipped({"b.zip": zipped({"a.txt": "a"})}), "b.zip: a zip inside a zip"),
        (zipped({"mimetype": "", "content.xml": ""}), "save it as .docx or .xlsx"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(100), "an old Word or Excel file"),
        (zipped({"a.docx": "text"}), "a.docx: this is no Word document"),
        (zipped({"a.pdf": "%PDF"}), r"a.pdf: \.pdf files cannot be read"),
        (zipped({"word/document.xml": "<"}), "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
    ],
    ids=range(15),
)
def test_a_refusal_names_its_cause(monkeypatch, data, message):
    for name, value in {
        "MB": 1000,
        "MAX_FILE_MB": 1,
        "MAX_UNPACKED_MB": 2,
        "MAX_MEMBERS": 3,
    }.items():
        monkeypatch.setattr(archive, name, value)
    with pytest.raises(FormatError, match=message):
        [opened(content, name).read() for name, content in unpack("a.zip", data)]


@pytest.mark.parametrize(("name", "module"), [("docx", formats.docx), ("xlsx", workbook)])
def test_a_document_that_unpacks_to_too_much_is_refused(monkeypatch, name, module):
    monkeypatch.setattr(module, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(file := io.BytesIO(sample(name)), "a", zipfile.ZIP_DEFLATED) as document:
        document.writestr("padding.xml", bytes(2_000_000))
    with pytest.raises(FormatError, match="unpacks to more than 1 MB"):
        opened(file.getvalue(), f"a.{name}").read()


def test_a_word_document_is_read_as_it_would_print():
    document = docx.Document()
    document.add_heading("A title")
    changes = "<w:ins {0}><w:r><w:t>new</w:t></w:r></w:ins>|<w:del {0}><w:r><w:delText>old</w:delText></w:r></w:del>"  # noqa: E501
    document.add_paragraph("It is\t")._p.extend(
        map(parse_xml, changes.format(nsdecls("w")).split("|"))
    )
    document.add_table(1, 2).cell(0, 1).text = "In a cell"
    document.sections[0].header.paragraphs[0].text = "Page one"
    source = opened(saved(document), "a.docx")
    passages = source.read()
    assert [(p.text(), p.starts_paragraph) for p in passages] == [
        ("A title", True),
        ("It is new", True),
        ("In a cell", True),
    ]
    assert "the document's page headers and footers, which are not read" in source.losses("conllu")


def test_a_word_document_without_text_is_refused():
    with pytest.raises(FormatError, match="has no words"):
        opened(word_document(), "a.docx").read()
