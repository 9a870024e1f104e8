import random
import re

import pytest
from lxml import etree

from corpora.formats import FormatError, open_file
from corpora.formats.base import Remark
from taggers.sentence import Multiword
from tests.corpora.xml_support import (
    FILES,
    Editor,
    column,
    contracting_tokeniser,
    opened,
    sentences,
    xpos,
)
from tests.support import needs_shared

START, END = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>', "</body></text></TEI>"


def tei(body, **settings):
    return opened(START + body + END, **settings)


def body(editor):
    return editor.written().decode().removeprefix(START).removesuffix(END)


def tag_all(editor):
    for word in editor.words:
        word.tag = xpos("T")
    return editor


@pytest.mark.parametrize(
    ("attributes", "tag"),
    [
        ('pos="N(soort,mv)"', "\tN(soort,mv)\t"),
        ('type="N"', "\tN\t"),
        ('msd="Ncmsn"', "\tNcmsn\t"),
        ('pos="NOUN"', "NOUN\t\t"),
        ('pos="NOUN" msd="Number=Sing"', "NOUN\t\tNumber=Sing"),
        ('pos="NOUN" msd="Ncmsn"', "NOUN\tNcmsn\t"),
        ('pos="NN" msd="sg.nom"', "\tNN\tsg.nom"),
        ('pos="NN" msd="UPosTag=NOUN|Number=Sing"', "NOUN\tNN\tNumber=Sing"),
    ],
)
def test_the_attributes_of_the_tag_are_guessed(attributes, tag):
    assert tei(f"<w {attributes}>a</w>").read()[0].tags == [tag]


def test_a_type_on_few_words_is_no_tag_unless_chosen():
    text = '<w type="abbr">a</w> <w>b</w> <w ana="#N">c</w>'
    assert tei(text).read()[0].tags == [None] * 3
    assert tei(text, xpos_attribute="type").read()[0].tags == [xpos("abbr"), None, None]
    assert tei(text, xpos_attribute="ana").read()[0].tags == [None, None, xpos("#N")]


def test_an_attribute_holds_one_column():
    assert tei('<w pos="N">a</w>', upos_attribute="pos").read()[0].tags == ["N\t\t"]
    with pytest.raises(FormatError, match="pos cannot hold both UPOS and XPOS"):
        tei('<w pos="N">a</w>', upos_attribute="pos", xpos_attribute="pos").read()


@pytest.mark.parametrize(
    "text",
    [
        "<TEI.2><text><p><w id='a'>a</w></p></text></TEI.2>",
        '<t:TEI xmlns:t="http://www.tei-c.org/ns/1.0"><t:text><t:w>a</t:w></t:text></t:TEI>',
        '<TEI xmlns="n" xmlns:t="n" xmlns:o="o"><text><t:w>a</t:w><o:w>b</o:w></text></TEI>',
    ],
)
def test_any_namespace_or_none_will_do(text):
    assert sentences(opened(text).read()) == ["a"]


def test_new_elements_have_the_files_prefix():
    editor = tag_all(Editor(opened('<t:TEI xmlns:t="n"><t:text>a</t:text></t:TEI>')))
    assert b'<t:s><t:w pos="T">a</t:w></t:s>' in editor.written()


def test_sentences_are_the_files_or_end_at_stops():
    words = "".join(f"<w>{form}</w> " for form in ["a", ".", '"', "b", "?", '"', "c"])
    passages = tei(f"<p><s>{words}</s></p><p>{words}</p>").read()
    assert sentences(passages) == ['a|.|"|b|?|"|c', "a|.", '"|b|?|"', "c"]
    assert [passage.starts_paragraph for passage in passages] == [True, True, False, False]


def test_a_sentence_of_too_many_words_is_refused():
    with pytest.raises(FormatError, match="line 1: a sentence may have at most 2,000 words"):
        tei(f"<s>{'<w>a</w> ' * 2001}</s>").read()
    assert len(tei("<w>a</w> " * 2001).read()) == 11


@pytest.mark.parametrize(
    ("text", "spaces"),
    [
        ("<w>a</w> <w>b</w><pc>.</pc>", [True, False]),
        ("<w>a </w><w>b</w><pc>.</pc>", [True, False]),
        ("<w>a</w><c> </c><w>b</w><c>.</c>", [True, False]),
        ('<w join="right">a</w>\n<w>b</w>\n<pc join="left">.</pc>', [False, False]),
        ('<w>a</w><w join="right">b</w><pc>.</pc>', [True, False]),
        ('<w>a</w><lb/><w>b</w>\n<lb break="no"/><w>c</w>', [True, False]),
        ("<w>我们</w><w>走</w><pc>。</pc>", [False, False]),
    ],
)
def test_spaces(text, spaces):
    assert tei(f"<s>{text}</s>").read()[0].spaces == [*spaces, True]


def test_only_running_text_is_read():
    text = """<p>Een <choice><sic>huys</sic><corr>huis</corr></choice><note>zie daar</note> <del>nee
    </del>ver<lb break="no"/>
    <fw>12</fw>kocht<lb/>is <app><rdg>x</rdg><lem>y</lem></app><!-- z --></p>"""
    assert sentences(tei(text).read()) == ["Een|huis|verkocht|is|y"]
    assert tei(text, reading="original").read()[0].forms[1] == "huys"
    assert "zie|daar" in sentences(tei(text, notes="read").read())
    assert {"reading", "notes"} < set(tei(text).settings)


def test_notes_are_read_if_their_words_are_marked():
    assert sentences(tei("<p><w>a</w><note><w>b</w></note></p>").read()) == ["a", "b"]


def test_text_between_marked_words_is_a_choice():
    text = "<head>Een kop</head><p><w>a</w> <w>b</w>.</p>"
    assert sentences(tei(text).read()) == ["Een|kop", "a|b|."]
    skipping = tei(text, unmarked="skip")
    assert (sentences(skipping.read()), skipping.needs_tokeniser) == (["a|b"], False)


def test_each_text_of_a_corpus_is_a_document_with_its_metadata():
    header = """<teiHeader><fileDesc><titleStmt><title>De <hi>{}</hi></title><author>A</author>
    </titleStmt><sourceDesc><bibl><title>Krant</title><date when="1892-07">juli</date></bibl>
    </sourceDesc></fileDesc><profileDesc><textClass><keywords><term>news</term></keywords>
    </textClass></profileDesc></teiHeader>"""
    texts = "".join(f"<TEI>{header.format(name)}<text>{name}</text></TEI>" for name in "ab")
    first, second = opened(f'<teiCorpus xml:lang="nl">{texts}</teiCorpus>').read()
    assert (first.starts_document, second.starts_document) == ("De a", "De b")
    known = {"author": "A", "date": "1892-07", "genre": "news", "source": "Krant"}
    assert second.metadata == {"title": "De b", "language": "nl", **known}


def test_changing_a_lemma_keeps_the_id_and_inner_markup():
    editor = Editor(tei('<w xml:id="w1">hu<hi>y</hi>s</w>'))
    editor["huys"].lemma = "huis"
    assert body(editor) == '<w xml:id="w1" lemma="huis">hu<hi>y</hi>s</w>'


def test_only_the_changed_value_differs():
    text = "<p>\r\n\t<w  type = 'A' n='&#49;'\r\n>a</w ><!-- c -->\r\n<w type='B' >b</w></p>"
    editor = Editor(tei(text))
    editor["a"].tag, editor["b"].lemma = xpos("it's <"), '"'
    assert body(editor) == text.replace("'A'", "'it&apos;s &lt;'").replace("'B'", "'B' lemma='\"'")


def test_another_spelling_is_no_change_and_new_tags_are_spelt_as_the_files():
    source = tei('<w pos="N(soort,mv)">a</w> <w pos="LET()">b</w>')
    (passage,) = source.read()
    passage.tags = [xpos("N|soort|mv"), xpos("WW|inf")]
    assert source.write([passage]) == source.file.data.replace(b"LET()", b"WW(inf)")


@pytest.mark.parametrize(
    "attributes",
    ["", 'pos="A"', 'type="A"', 'pos="X"', 'msd="A"', 'pos="A" type="t" msd="m" ana="#a"'],
)
def test_every_column_of_a_tag_finds_a_place(attributes):
    editor = Editor(tei(f"<w {attributes}>a</w>"))
    editor["a"].tag = "NOUN\tN|soort x\tNumber=Sing"
    assert opened(editor.written()).read()[0].tags == [editor["a"].tag]


def test_remarks_are_pointers_beside_the_files_own_and_replace_earlier_ones():
    editor = Editor(tei('<w ana="#a tagsift:state:machine tagsift:doubt:0.5">a</w> <w>b</w>'))
    editor["a"].remark, editor["b"].remark = Remark("decided", None), Remark("machine", 0.125)
    assert body(editor) == (
        '<w ana="#a tagsift:state:decided">a</w> '
        '<w ana="tagsift:state:machine tagsift:doubt:0.1250">b</w>'
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ja. Nee", "<s><w>Ja</w><pc>.</pc></s> <s><w>Nee</w></s>"),
        ("<hi>H</hi>uis", "<s><w><hi>H</hi>uis</w></s>"),
        ("<hi>een huis</hi>", "<hi><s><w>een</w> <w>huis</w></s></hi>"),
        ("<hi>a b</hi>c", '<s><hi><w>a</w> <w part="I">b</w></hi><w part="F">c</w></s>'),
        ("<name>J</name>an", '<s><name><w part="I">J</w></name><w part="F">an</w></s>'),
        ("e\u0301e&#x301;n &amp;", "<s><w>e\u0301e&#x301;n</w> <pc>&amp;</pc></s>"),
        (
            "Zo <q>is het. Dat</q>",
            '<s part="I"><w>Zo</w></s> <q><s part="F"><w>is</w> <w>het</w><pc>.</pc></s> '
            "<s><w>Dat</w></s></q>",
        ),
    ],
)
def test_untokenised_text_gets_markup_and_nothing_else(text, expected):
    editor = tag_all(Editor(tei(f"<p>{text}</p>")))
    assert body(editor).replace(' pos="T"', "") == f"<p>{expected}</p>"


def test_untagged_text_beside_a_changed_word_stays_as_it_is():
    editor = Editor(tei("<s>Ja</s> <s>zei <w>hij</w></s>"))
    editor["hij"].lemma = "hij"
    assert body(editor) == '<s>Ja</s> <s>zei <w lemma="hij">hij</w></s>'


def test_a_split_of_untagged_text_is_written():
    editor = Editor(tei("<p>zegik dat</p>"))
    editor.split("zegik", 3)
    assert body(editor) == "<p><s><w>zeg</w><w>ik</w> <w>dat</w></s></p>"


def test_words_inside_an_entity_or_cdata_get_markup():
    prolog = '<!DOCTYPE TEI [<!ENTITY who "de man">]>'
    editor = tag_all(
        Editor(
            opened(
                f"{prolog}{START}&who; <![CDATA[a<b c]]>&eacute;{END}".replace(
                    "TEI [", 'TEI SYSTEM "t.dtd" ['
                )
            )
        )
    )
    assert b'<w pos="T">de</w> <w pos="T">man</w>' in editor.written()


def test_the_words_of_a_contraction_stand_inside_its_token():
    editor = tag_all(Editor(tei("<p>del mar</p>"), contracting_tokeniser()))
    assert editor.passages()[0].multiwords == [Multiword(0, 2, "del")]
    assert '<w>del<w norm="de" pos="T"/><w norm="el" pos="T"/></w>' in body(editor)
    again = Editor(opened(editor.written()))
    again["el"].lemma = "él"
    assert '<w norm="el" pos="T" lemma="él"/>' in body(again)
    assert "markup inside" in again.join("el")


def test_a_split_word_gets_new_ids_and_loses_its_analysis():
    editor = Editor(tei('<w xml:id="a" pos="N" lemma="x" n="1">zegik</w> <w xml:id="a_2">b</w>'))
    editor.split("zegik", 3)
    editor["ik"].tag = xpos("VNW")
    assert body(editor) == (
        '<w xml:id="a" n="1" join="right">zeg</w><w xml:id="a_3" pos="VNW">ik</w> '
        '<w xml:id="a_2">b</w>'
    )


def test_words_are_joined_with_the_space_that_was_between_them():
    editor = Editor(tei('<w>New</w>\n  <w join="right">York</w>\n  <lb/><w>er</w> <w>a</w>'))
    assert editor.join("York") is editor.join("er") is None
    assert body(editor) == "<w>New York<lb/>er</w> <w>a</w>"


def test_a_word_is_split_into_three_words_and_two_sentences():
    editor = Editor(tei('<s xml:id="s"><w>Het</w> <w>huis.De</w> <w>man</w><pc>.</pc></s>'))
    editor.split("huis.De", 4), editor.split(".De", 1), editor.split_sentence("De")
    assert body(editor) == (
        '<s xml:id="s"><w>Het</w> <w join="right">huis</w><pc join="right">.</pc></s>'
        '<s xml:id="s_2"><w>De</w> <w>man</w><pc>.</pc></s>'
    )


def test_sentences_are_joined():
    editor = Editor(tei('<s n="1"><w>a</w></s> <pb/><s n="2"><w>b</w></s>'))
    editor.join_sentences("b")
    assert body(editor) == '<s n="1"><w>a</w> <pb/><w>b</w></s>'


def test_a_paragraph_gets_sentences_only_when_they_are_changed():
    paragraph = "<p><w>dhr</w><pc>.</pc> <w>B</w></p>"
    editor = Editor(tei(paragraph * 2))
    editor.join_sentences("B")
    assert body(editor) == f"<p><s><w>dhr</w><pc>.</pc> <w>B</w></s></p>{paragraph}"


@pytest.mark.parametrize(
    ("text", "edit", "reason"),
    [
        ('<w xml:id="i">ab</w>\n<span target="#h #i"/>', "split", "<span> on line 2 of the file"),
        ('<w>x</w> <w id="i">ab</w><link targets="h i"/>', "join", "points to “ab”"),
        ("<w>a<hi>b</hi></w>", "split", "markup inside"),
        ('<w norm="abc">ab</w>', "split", "@norm"),
        ("<name><w>x</w></name> <w>ab</w>", "join", "only one of these words is inside <name>"),
        ("<w>x</w><note>n</note> <w>ab</w>", "join", "<note> between"),
        ('<w>x</w> <w xml:lang="la">ab</w>', "join", "differ in @xml:lang"),
        ("x <w>ab</w>", "join", "marks only one"),
        ("<s><w>x</w></s><s><w>ab</w></s>", "join", "different sentences"),
        ("<s><name><w>x</w> <w>ab</w></name></s>", "split_sentence", "inside <name>"),
        ("<s>y <hi>x ab</hi></s>", "split_sentence", "inside <hi>"),
        ('<s xml:id="s"><w>x</w> <w>ab</w></s><ptr target="#s"/>', "split_sentence", "points to"),
        ("<p><w>x</w></p><p><w>ab</w></p>", "join_sentences", "different paragraphs"),
        ('<s>x</s><s xml:id="s">ab</s><ptr target="#s"/>', "join_sentences", "points to"),
        ('<s who="#a">x</s><s who="#b">ab</s>', "join_sentences", "differ in @who"),
    ],
)
def test_an_edit_that_the_markup_cannot_follow_is_refused(text, edit, reason):
    assert reason in getattr(Editor(tei(text)), edit)("ab", *[1] * (edit == "split"))


def test_a_like_id_or_the_same_text_is_no_pointer():
    editor = Editor(tei('<w xml:id="w1">ab</w> <w>w1</w> <ptr target="#w10 #xw1"/>'))
    assert editor.split("ab", 1) is None


def test_a_conversion_says_what_it_drops():
    losses = tei('<p><w xml:id="a" pos="N">h<hi>e</hi>t</w><note>n</note></p>').losses("folia")
    assert "markup in the text: <hi>, <note>" in losses
    assert "attributes of words: @xml:id" in losses


TANGLED = """<head>Één <hi>gro</hi>te\u00a0kop</head>
<p>Hij zei <q>dat is <hi>het. Wat</hi> nu? Ni<lb break="no"/>
  ets</q>meer<lb/>dan <choice><abbr>d</abbr><expan>dat. En</expan></choice>zo<note>n</note>
  e\u0301e\u0301n a&amp;b <![CDATA[x<y zo]]>ver <name>Jan</name>s<pb/>en zo\u00adveel.</p>
<p><s xml:id="s1">Los <hi xml:id="h">in een</hi>zin <w>met</w> woord.</s> <s>Nog<lb/>een</s></p>
<p><s><w xml:id="a">Het</w> <name><w>Witte</w>
  <w xml:id="b">Huis</w></name> <w join="right">staat</w>
  <pc>.</pc></s>
  <s><w>Ook</w><lb/><w>e&#x301;e\u0301n a</w> <w> ruim </w><w xml:id="c">zo</w></s></p>
<lg><l><w>Vers</w> <hi><w>een</w><pc>.</pc> <w>Dan</w></hi> <w part="I">tw</w><w part="F">ee</w>,
  zei <w>hij</w></l></lg><span from="#a" to="#b"/>"""


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_keep_text_ids_and_pointers(seed):
    editor, chance = Editor(tei(TANGLED)), random.Random(seed)
    for _ in range(chance.choice([5, 50, 300])):
        editor.edit_at_random(chance)
    before, after = (etree.fromstring(d) for d in (editor.source.file.data, editor.written()))
    texts = [re.sub(r"\s", "", "".join(root.itertext())) for root in (before, after)]
    assert texts[0] == texts[1]
    assert after.xpath("//*[@xml:id='a' or @xml:id='b']/text()") == ["Het", "Huis"]
    assert not after.xpath("//*[local-name()='s']//*[local-name()='s']")


@needs_shared
def test_shared_files_are_read_as_they_mean():
    new, old = (
        open_file(FILES / f"tei/{name}.tei.xml").read() for name in ("galahad", "legacy-p5")
    )
    assert column(new, "tags") == column(old, "tags")
    assert (new[0].tags[0], new[0].lemmas[0]) == (xpos("VRB(finiteness=fin,tense=past)"), "hebben")
    inline = sentences(open_file(FILES / "tei/inline-markup.tei.xml").read())
    assert inline[0] == "net|was|ik|naar|school|heen|en|terug|wezen|lopen|enzo"
    assert {"alhier|hoechnoedich", "die|droecheit|rebellen|."} < set(inline)
    letter = open_file(FILES / "tei/letter.tei.xml").read()
    assert letter[0].metadata["authorLevel1"] == "Addens, Johannes"
    assert "Annemarie" not in column(letter, "forms")


@needs_shared
@pytest.mark.parametrize("name", ["letter", "inline-markup"])
def test_tagging_a_shared_text_only_adds_words_and_sentences(name):
    editor = tag_all(Editor(open_file(FILES / f"tei/{name}.tei.xml")))
    before, after = editor.source.file.data, editor.written()
    added = re.compile(rb"</?(?:w|pc|s)\b[^>]*>")
    assert added.sub(b"", after) == added.sub(b"", before)
