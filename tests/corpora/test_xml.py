"""What TEI and FoLiA have in common: safety, encodings, and patching in place."""

import codecs
import random

import pytest
from lxml import etree

from corpora.formats import FORMATS, FormatError, open_bytes, open_file
from corpora.formats.base import Remark
from corpora.formats.xml import checking
from corpora.formats.xml.tree import Tree
from tests.corpora.xml_support import (
    FILES,
    Editor,
    assert_valid_folia,
    column,
    opened,
    sentences,
    xpos,
)
from tests.support import SAMPLE, needs_shared

TEMPLATES = {
    "tei": '{}<TEI><text><p>\n<w lemma="x">{}</w> <w>café</w></p></text></TEI>',
    "folia": '{}<FoLiA><text><p>\n<w><t>{}</t><lemma class="x"/></w><w><t>café</t></w></p></text>'
    "</FoLiA>",
}
SHARED_FILES = {
    "tei/galahad.tei.xml": 21,
    "tei/legacy-p5.tei.xml": 21,
    "tei/inline-markup.tei.xml": None,
    "tei/letter.tei.xml": None,
    "folia/alternatives.folia.xml": 6,
    "folia/corrections.folia.xml": 10,
    "folia/galahad.folia.xml": 21,
    "folia/sonar-two-tagsets.folia.xml": 97,
    "folia/untokenised.folia.xml": None,
    "frog/frog.folia.xml": 93,
}
# This one repeats ids and uses what it does not declare.
INVALID = "folia/corrections.folia.xml"


@pytest.fixture(params=TEMPLATES)
def document(request):
    return lambda word="één", prolog="": TEMPLATES[request.param].format(prolog, word)


def refusal(text):
    with pytest.raises(FormatError) as error:
        opened(text).read()
    return str(error.value)


@pytest.mark.parametrize(
    ("declared", "encoding", "mark"),
    [
        ("UTF-8", "utf-8", b""),
        ("UTF-8", "utf-8", codecs.BOM_UTF8),
        ("UTF-16", "utf-16-le", codecs.BOM_UTF16_LE),
        ("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
        ("windows-1252", "cp1252", b""),
        ("ISO-8859-1", "latin-1", b""),
        ("macintosh", "mac-roman", b""),
        # Saved again by an editor, which leaves the declaration.
        ("ISO-8859-1", "utf-8", b""),
        ("UTF-8", "utf-16-le", codecs.BOM_UTF16_LE),
    ],
)
def test_each_encoding_gives_the_same_words_and_is_kept(document, declared, encoding, mark):
    text = document(prolog=f"<?xml version='1.0' encoding='{declared}'?>\r\n")
    editor = Editor(opened(mark + text.encode(encoding)))
    assert sentences(editor.passages()) == ["één|café"]
    editor["één"].lemma = "éж"
    expected = text.replace('"x"', '"éж"').encode(encoding, "xmlcharrefreplace")
    assert editor.written() == mark + expected


def test_an_ascii_file_stays_in_the_encoding_that_it_declares(document):
    text = document("een", '<?xml version="1.0" encoding="ISO-8859-1"?>').replace("é", "e")
    editor = Editor(opened(text))
    editor["een"].lemma = "één"
    assert editor.written() == text.replace('"x"', '"één"').encode("latin-1")


def test_decomposed_accents_and_references_are_read_as_letters_and_kept(document):
    text = document("e\u0301&#xE9;<!-- a <note> --><![CDATA[n<]]>&amp;")
    editor = Editor(opened(text))
    assert editor.words[0].form == "één<&"
    editor.words[0].lemma = "y"
    assert editor.written().decode() == text.replace('"x"', '"y"')


def test_a_long_url_is_one_word(document):
    url = "https://example.org/?a=1&b=" + "c" * 300
    assert opened(document(url.replace("&", "&amp;"))).read()[0].forms[0] == url


def test_own_and_standard_entities_are_read_and_kept(document):
    prolog = '<!DOCTYPE x SYSTEM "absent.dtd" [<!ENTITY e "&#233;"><!ENTITY two "&e;&eacute;">]>'
    editor = Editor(opened(text := document("&two;n", prolog)))
    editor["één"].lemma = "y"
    assert editor.written().decode() == text.replace('"x"', '"y"')


def test_an_external_entity_is_never_loaded(document, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    prolog = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{private.as_uri()}">]>'
    assert "line 2: the entity &other; is in another file" in refusal(document("&other;", prolog))
    assert opened(document("a", prolog)).read()[0].forms == ["a", "café"]


@pytest.mark.parametrize("form", ['SYSTEM "{}"', '[<!ENTITY % more SYSTEM "{}"> %more;]'])
def test_an_external_dtd_is_never_loaded(document, tmp_path, form):
    (dtd := tmp_path / "own.dtd").write_text('<!ENTITY word "private"> <!broken')
    prolog = f"<!DOCTYPE x {form.format(dtd.as_uri())}>"
    assert opened(document("a", prolog)).read()[0].forms == ["a", "café"]
    assert "&word; is not declared in this file" in refusal(document("&word;", prolog))


def entities(count, each):
    nested = (f'<!ENTITY e{n} "{f"&e{n - 1};" * each}">' for n in range(1, count + 1))
    return f'<!DOCTYPE x [<!ENTITY e0 "0123456789">{"".join(nested)}]>'


@pytest.mark.parametrize(
    ("prolog", "word", "cause"),
    [
        (entities(9, 10), "&e9;", "&e4; expands to more than 10,000 characters"),
        (entities(3, 10), "&e3;" * 100, "entities expand to over 500,000 characters"),
        (entities(11, 1), "&e11;", "entities are nested more than 10 deep"),
        ('<!DOCTYPE x [<!ENTITY a "&a;">]>', "&a;", "entities are nested more than 10 deep"),
        ('<!DOCTYPE x [<!ENTITY a "<hi>a</hi>">]>', "&a;", "&a; holds markup"),
        ("", "<a>" * 300 + "</a>" * 300, "elements are nested more than 256 deep"),
        ("", "a & b", "not well-formed XML"),
        ("", "&eacute;", "Entity 'eacute' not defined"),
        ("", "<hi>a", "Opening and ending tag mismatch: hi line 2"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_file_line_and_cause(document, prolog, word, cause):
    message = refusal(document(word, prolog))
    assert message.startswith("file.xml, line 2: ")
    assert cause in message


@pytest.mark.parametrize(
    "template",
    ["<TEI><text>{}<w>a</w>{}</text></TEI>", "<FoLiA><text>{}<w><t>a</t></w>{}</text></FoLiA>"],
)
def test_nesting_up_to_the_limit_is_read(template):
    depth = checking.MAX_DEPTH - 4
    assert opened(template.format("<div>" * depth, "</div>" * depth)).read()[0].forms == ["a"]


def test_a_file_that_is_cut_off_anywhere_is_refused(document):
    text = document("<!--c--><![CDATA[a]]>", '<?xml version="1.0"?><!DOCTYPE x [<!ENTITY a "b">]>')
    for length in range(len(text)):
        with pytest.raises(FormatError):
            Tree(text[:length].encode())


def test_other_xml_is_refused_by_its_root():
    assert "root element is <html>" in refusal("<html><p>a</p></html>")
    assert "no encoding 'klingon'" in refusal('<?xml version="1.0" encoding="klingon"?><TEI/>')
    assert "no words" in refusal("<TEI><teiHeader><title>a</title></teiHeader></TEI>")


def test_the_scan_finds_what_a_parser_does():
    data = b"""<!DOCTYPE a [<!ENTITY x "]>"><!-- <b> -->]><a k = 'x>"y' n="1"><?p <c> ?><!---->
    <b xml:n="2" m=' n="3" '/><![CDATA[<d>]]]]><c\nn="&lt;4"\n>t</c ><!--->--></a><!-- <e> -->"""
    tree, parsed = Tree(data), list(etree.fromstring(data).iter("*"))
    everything = range(len(tree))
    assert [tree.name(element) for element in everything] == [element.tag for element in parsed]
    for name in "kn":
        assert tree.values(everything, name) == [element.get(name, "") for element in parsed]


@pytest.mark.parametrize("name", TEMPLATES)
def test_conversion_keeps_all_that_passages_hold(name):
    rows = [
        "# newdoc id = één",
        "1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_",
        "1\tde\tde\tADP\tVZ|init\t_\t_\t_\t_\t_",
        "2\tel\tel\tDET\t_\tGender=Masc|Number=Sing\t_\t_\t_\t_",
        "3\t<a b>\t&\tX\t$,\t_\t_\t_\t_\tSpaceAfter=No",
        "4\t.\t_\tPUNCT\tLET()\t_\t_\t_\t_\t_\n",
        "# newdoc id = 2",
        "1\tja\tja\tINTJ\tTSW\t_\t_\t_\t_\t_\n",
    ]
    passages = open_bytes("a.conllu", "\n".join(rows).encode()).read()
    passages[0].metadata = {"title": "A & B", "genre": "news"}
    passages[1].remarks = [Remark("machine", 0.25)]
    data = FORMATS[name].render(passages, "1 file")
    again = open_bytes("a.xml", data).read()
    for passage, read in zip(passages, again, strict=True):
        passage.locators, passage.remarks = read.locators, None
    assert again == passages
    assert b"0.2500" in data
    if name == "folia":
        assert_valid_folia(data)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_deleted_document_is_left_out_and_no_other(name):
    passages = open_file(SAMPLE / "gold-market-day.conllu").read()[:3]
    for number, passage in enumerate(passages):
        passage.starts_document = f"d{number}"
    source = opened(FORMATS[name].render(passages, "x"))
    passages = source.read()
    passages[1].deleted = True
    data = source.write(passages)
    assert [passage.starts_document for passage in opened(data).read()] == ["d0", "d2"]
    if name == "folia":
        assert_valid_folia(data)


def test_words_that_the_file_does_not_have_are_not_written(document):
    source = opened(document())
    (passage,) = source.read()
    passage.forms[0] = "twee"
    with pytest.raises(FormatError, match="'één' does not match"):
        source.write([passage])


@needs_shared
def test_every_shared_file_is_listed():
    assert {str(path.relative_to(FILES)) for path in FILES.rglob("*.xml")} == set(SHARED_FILES)


@needs_shared
@pytest.mark.parametrize(("name", "marked"), SHARED_FILES.items())
def test_a_shared_file_comes_back_unchanged_and_converts(name, marked):
    source = open_file(FILES / name)
    passages = source.read()
    assert source.needs_tokeniser == (marked is None)
    assert marked in (None, len(column(passages, "forms")))
    assert source.write(passages) == (FILES / name).read_bytes()
    other = "tei" if source.format.name == "folia" else "folia"
    data = source.convert(passages[:8], other)
    assert column(opened(data).read(), "tags") == column(passages[:8], "tags")
    assert source.losses(other)
    if other == "folia":
        assert_valid_folia(data)


@needs_shared
@pytest.mark.parametrize("name", SHARED_FILES)
def test_a_shared_file_follows_random_edits(name):
    source = open_file(FILES / name)
    for seed, edits in enumerate([10, 150]):
        editor, chance = Editor(source), random.Random(seed)
        for _ in range(edits):
            editor.edit_at_random(chance)
        editor.words[-1].tag = xpos("LAST")
        data = editor.written()
        if source.format.name == "folia" and name != INVALID:
            assert_valid_folia(data)
