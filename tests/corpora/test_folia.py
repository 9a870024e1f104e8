import random

import folia.main as library
import pytest

from corpora.formats import open_file
from corpora.formats.base import Candidate, Remark
from tests.corpora.xml_support import (
    FILES,
    Editor,
    assert_valid_folia,
    changed_lines,
    column,
    contracting_tokeniser,
    opened,
    sentences,
    xpos,
)
from tests.support import needs_shared

STRUCTURE = "".join(f"<{kind}-annotation/>" for kind in ("text", "paragraph", "sentence", "token"))
TAGGED = f'{STRUCTURE}<pos-annotation set="cgn"/><lemma-annotation set="lemmas"/>'
ENTITIES = f'{TAGGED}<entity-annotation set="names"/>'


def folia(text, declared=TAGGED, version="2.5.3", provenance="", **settings):
    return opened(
        f'<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="d" version="{version}"><metadata>'
        f"<annotations>{declared}</annotations>{provenance}</metadata>"
        f'<text xml:id="t">{text}</text></FoLiA>',
        **settings,
    )


def w(form, inside="", attributes=""):
    return f'<w xml:id="w.{form.encode().hex()}"{attributes}><t>{form}</t>{inside}</w>'


def entity(*forms):
    references = "".join(f'<wref id="w.{form.encode().hex()}"/>' for form in forms)
    return f'<entities><entity class="loc">{references}</entity></entities>'


def written(editor):
    assert_valid_folia(data := editor.written())
    return data.decode()


def library_sentences(editor):
    """As the FoLiA library reads the export."""
    document = assert_valid_folia(editor.written())
    return [[word.text() for word in sentence.words()] for sentence in document.sentences()]


def test_the_validator_notices_faults():
    for text in [f"<s><t>b</t>{w('a')}</s>", w("a", '<sense class="x"/>'), f"<s>{entity('a')}</s>"]:
        with pytest.raises((library.ParseError, library.InconsistentText)):
            assert_valid_folia(folia(text, ENTITIES).file.data)


def test_a_words_own_tag_is_read_and_no_other():
    inside = """<morphology><morpheme><t>m</t><pos class="M"/></morpheme></morphology>
    <correction><new><pos class="N"/></new><original><pos class="O"/></original></correction>"""
    morphemes_only = w("b", inside.partition("\n")[0], ' space="no"')
    (passage,) = folia(f"<s>{w('a', inside)}{morphemes_only}<hiddenw><t>h</t></hiddenw></s>").read()
    assert (passage.forms, passage.tags) == (["a", "b"], [xpos("N"), None])
    assert (passage.spaces, passage.candidates) == ([True, False], None)


def test_the_current_text_is_read():
    word = '<w><t class="original">huys</t><t>hu<t-style>i</t-style><t-hbr>-</t-hbr>s</t></w>'
    assert folia(word).read()[0].forms == ["huis"]


def test_candidates_have_only_the_scores_that_the_file_gives():
    alternatives = """<pos class="A" confidence="0.5"/><lemma class="a"/>
    <alt><pos class="C"/></alt><alt><lemma class="e"/></alt>
    <alt><pos class="B" confidence="0.4"/><lemma class="b"/></alt>"""
    (passage,) = folia(w("x", alternatives) + w("y", '<pos class="A"/>') + w("z")).read()
    rows = [("A", "a", 0.5), ("B", "b", 0.4), ("C", "a", None), ("A", "e", None)]
    first = [Candidate(xpos(tag), *rest) for tag, *rest in rows]
    assert passage.candidates == [first, [Candidate(xpos("A"), None, None)], []]


def test_universal_tags_with_their_features_are_a_column_beside_the_corpuss_own():
    declared = f'{STRUCTURE}<pos-annotation set="ud" alias="u"/><pos-annotation set="ptb"/>'
    universal = '<pos set="u" class="NOUN"><feat subset="Number" class="Sing"/></pos>'
    editor = Editor(folia(w("a", f'{universal}<pos set="ptb" class="NN"/>'), declared))
    assert editor["a"].tag == "NOUN\tNN\tNumber=Sing"
    editor["a"].tag = "NOUN\tNN\tNumber=Plur"
    assert '<feat class="Plur" subset="Number"/></pos><pos set="ptb" class="NN"/>' in written(
        editor
    )


def test_a_set_that_is_added_leaves_the_old_default_unambiguous():
    editor = Editor(
        folia(w("a", '<pos class="N"/>') + w("bc", '<pos class="N"/>') + w("d", '<pos class="N"/>'))
    )
    editor.split("bc", 1)
    editor["a"].tag, editor["d"].tag = "NOUN\tN\tCase=Nom", None
    assert written(editor).count('<pos class="N" set="cgn"/>') == 2


@pytest.mark.parametrize("version", ["0.8.0", "1.5.1", "2.0", "2.5.3"])
@pytest.mark.parametrize("tag", ["\tN(soort,mv)\t", "NOUN\tN\tCase=Nom", "\tN\tsg.nom"])
def test_missing_declarations_are_added(version, tag):
    declared = "<text-annotation/><paragraph-annotation/>" * version.startswith("2")
    editor = Editor(folia("<p><t>Huizen</t></p>", declared, version))
    editor["Huizen"].tag, editor["Huizen"].lemma = tag, "huis"
    editor["Huizen"].remark = Remark("machine", 0.125)
    assert 'class="doubt" value="0.1250"' in written(editor)


def test_a_file_without_metadata_gets_declarations():
    editor = Editor(
        opened(
            '<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="d" version="1.5">'
            '<text xml:id="t"><p><t>a</t></p></text></FoLiA>'
        )
    )
    editor["a"].lemma = "b"
    assert '<lemma-annotation set="tagsift-lemmas"/>' in written(editor)


def test_remarks_replace_those_of_an_earlier_export():
    editor = Editor(
        folia(w("a", '<metric class="length" value="1"/>'), f'{TAGGED}<metric-annotation set="m"/>')
    )
    editor["a"].remark = Remark("machine", 0.5)
    editor = Editor(opened(written(editor)))
    editor["a"].remark = Remark("decided", None)
    metrics = assert_valid_folia(editor.written()).select(library.Metric)
    assert [(metric.cls, metric.feat("value")) for metric in metrics] == [
        ("length", "1"),
        ("state", "decided"),
    ]


def test_a_tag_that_the_file_has_nowhere_is_described_by_its_parts():
    pos = '<pos class="N(own)" head="N"><desc>d</desc><feat subset="t" class="own"/></pos>'
    editor = Editor(folia(w("a", pos), f"{TAGGED}<description-annotation/>"))
    editor["a"].tag = xpos("WW(pv,ev,own,x=y,new)")
    tag = next(assert_valid_folia(editor.written()).select(library.PosAnnotation))
    assert {feat.subset: feat.cls for feat in tag.select(library.Feature)} == {
        "head": "WW", "wvorm": "pv", "pvagr": "ev", "t": "own", "x": "y", "feature": "new",
    }  # fmt: skip
    assert tag.description() == "d"


def test_new_elements_name_a_processor_where_there_are_several():
    annotators = '<annotator processor="p"/><annotator processor="q"/>'
    declared = f'{STRUCTURE}<lemma-annotation set="l">{annotators}</lemma-annotation>'
    processors = "".join(f'<processor xml:id="{name}" name="{name}"/>' for name in "pq")
    editor = Editor(folia(w("a"), declared, provenance=f"<provenance>{processors}</provenance>"))
    editor["a"].lemma = "b"
    lemma = next(assert_valid_folia(editor.written()).select(library.LemmaAnnotation))
    assert lemma.processor.name == "Tagsift"


def test_untokenised_text_gets_sentences_and_words():
    text = "<p><t>Het <t-style>hu</t-style>is,\n e\u0301e\u0301n.<br/>Ja</t></p>"
    text += "<p><s><t>Zo. Nee</t></s></p>"
    editor = Editor(folia(text, f"{TAGGED}<style-annotation/><linebreak-annotation/>"))
    editor["huis"].tag = xpos("N")
    first, second, third = library_sentences(editor)
    assert (first[:3], second, third) == (["Het", "huis", ","], ["Ja"], ["Zo", ".", "Nee"])


def test_the_words_of_a_contraction_are_morphemes():
    editor = Editor(folia("<p><t>del mar</t></p>"), contracting_tokeniser())
    editor["el"].tag = xpos("D")
    assert library_sentences(editor) == [["del", "mar"]]
    again = Editor(opened(editor.written()))
    again["el"].tag = xpos("P")
    assert written(again) == written(editor).replace('"D"', '"P"')
    assert "words inside" in again.join("el")


def test_a_word_is_split_into_three_words_and_two_sentences():
    words = f'{w("huis.De")}<w><t offset="8">man</t></w>'
    editor = Editor(folia(f"<p><t>huis.De man</t><s><t>huis.De man</t>{words}</s></p>"))
    editor.split("huis.De", 4), editor.split(".De", 1), editor.split_sentence("De")
    assert library_sentences(editor) == [["huis", "."], ["De", "man"]]
    assert '<t offset="3">man</t>' in written(editor)


def test_words_and_sentences_are_joined():
    first, second = f"<s><t>a b</t>{w('a')}{w('b')}</s>", f"<s><t>c</t>{w('c')}{entity('c')}</s>"
    editor = Editor(folia(first + second, ENTITIES))
    assert editor.join("b") is editor.join_sentences("c") is None
    assert library_sentences(editor) == [["a b", "c"]]


def test_a_split_word_with_other_annotation_is_kept_as_the_original_of_a_correction():
    word = w("zegik", '<sense class="s"/>')
    editor = Editor(folia(f"<s><t>zegik</t>{word}</s>", f'{TAGGED}<sense-annotation set="s"/>'))
    editor.split("zegik", 3)
    assert f"<original>{word}</original>" in written(editor)
    assert library_sentences(editor) == [["zeg", "ik"]]


def test_a_paragraph_gets_sentences_only_when_they_are_changed():
    editor = Editor(folia(f"<p>{w('a')}{w('b')}</p><p>{w('c')}</p>"))
    editor.split_sentence("b")
    assert library_sentences(editor) == [["a"], ["b"]]


X, AB, NO_SPACE = w("x"), w("ab"), ' space="no"'


@pytest.mark.parametrize(
    ("text", "edit", "reason"),
    [
        (f"<s>{AB}\n{entity('ab')}</s>", "split", "<wref> on line 2 of the file points to “ab”"),
        (f"<s>{X}{AB}{entity('x')}</s>", "join", "points to “x”"),
        ("<w><t>a<t-style>b</t-style></t></w>", "split", "has markup"),
        ('<w><t>ab</t><t class="ocr">ah</t></w>', "split", "other versions"),
        (f"<s>{X}<quote>{AB}</quote></s>", "join", "only one of these words is inside <quote>"),
        (f"<s>{X}<br/>{AB}</s>", "join", "<br> between"),
        (f"<s>{X}{AB}{entity('x', 'ab')}</s>", "split_sentence", "<entities> would be parted"),
        (f"<s><quote>{X}{AB}</quote></s>", "split_sentence", "inside <quote>"),
        (f"<s>{w('x', '', NO_SPACE)}<comment/>{AB}</s>", "split_sentence", "a space must follow"),
        (f'<s><lang class="nld"/>{X}{AB}</s>', "split_sentence", "has a <lang>"),
        ("<label><t>x ab</t></label>", "split_sentence", "<label> cannot hold sentences"),
        (f'<p>{X}<lang class="nld"/>{AB}</p>', "split_sentence", "<lang> among the words"),
        (f"<p><s>{X}</s></p><p><s>{AB}</s></p>", "join_sentences", "different paragraphs"),
        (f"<s><t>x</t>{X}</s><s>{AB}</s>", "join_sentences", "only one of these sentences"),
        (f'<s>{X}</s><s speaker="b">{AB}</s>', "join_sentences", "differ in @speaker"),
    ],
    ids=lambda value: value[:14],
)
def test_an_edit_that_the_markup_cannot_follow_is_refused(text, edit, reason):
    assert reason in getattr(Editor(folia(text)), edit)("ab", *[1] * (edit == "split"))


TANGLED = f"""
<p><t>Het huis.De één was hier. Ook daar</t>
  <s xml:id="s1"><t offset="0">Het huis.De één was hier.</t>
    <w><t offset="0">Het</t><pos class="LID(bep)" head="LID"/></w>
    <w xml:id="h"><t offset="4">huis.De</t><sense class="s"/></w>
    <w><t>e\u0301e\u0301n</t></w>
    <correction><new>{w("was")}</new><original>{w("wsa")}</original></correction>
    {w("hier", "", ' space="no"')}{w(".")}
  </s>
  <s>{w("Ook")}{w("daar")}<t>Ook daar</t>{entity("daar")}</s>
</p>
<p><t>Los zo\u00adveel, <t-style>tek</t-style>st. E\u0301e\u0301n\u200b meer<br/>nog</t></p>
<p><s><t>Een zin.</t></s> <s><t>Nog een</t></s></p>
<p><t>zonder zin ! Erna</t>{w("zonder")}{w("zin")}{w("!")}{w("Erna", '<sense class="s"/>')}</p>
<s>{w("Hij")}<quote><s>{w("binnen")}{w("in")}</s><s>{w("twee")}</s></quote>{w("zei")}{w("het")}</s>"""


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_give_valid_folia(seed):
    kinds = ("correction", "style", "linebreak", "quote")
    declared = f'{ENTITIES}<sense-annotation set="s"/>' + "".join(
        f"<{k}-annotation/>" for k in kinds
    )
    editor, chance = Editor(folia(TANGLED, declared)), random.Random(seed)
    for _ in range(chance.choice([5, 50, 300])):
        editor.edit_at_random(chance)
    assert written(editor).count("<sense class") == 2


@needs_shared
def test_a_changed_frog_tag_changes_head_and_features_and_drops_the_confidence():
    editor = Editor(open_file(FILES / "frog/frog.folia.xml"))
    assert editor.passages()[0].candidates[0] == [Candidate(xpos("TW(hoofd,vrij)"), "6", 0.855556)]
    assert editor.passages()[0].metadata == {"language": "nld"}
    editor["6"].tag = xpos("VZ(init)")
    assert sorted(changed_lines(editor.source.file.data, written(editor).encode())) == [
        '+<feat class="init" subset="vztype"/>',
        '+<pos class="VZ(init)" head="VZ">',
        '-<feat class="hoofd" subset="numtype"/>',
        '-<feat class="vrij" subset="positie"/>',
        '-<pos class="TW(hoofd,vrij)" confidence="0.855556" head="TW">',
    ]
    assert "points to" in editor.split("niveau", 2)


@needs_shared
def test_of_two_tagsets_one_is_chosen_and_the_other_is_left():
    path, frog = FILES / "folia/sonar-two-tagsets.folia.xml", "http://ilk.uvt.nl/folia/sets/frog-"
    editor = Editor(source := open_file(path))
    assert (editor["Golf"].tag, editor["Golf"].lemma) == (xpos("SPEC(deeleigen)"), None)
    editor["Golf"].tag = xpos("SPEC(vreemd)")
    lines = changed_lines(path.read_bytes(), written(editor).encode())
    assert '+<feat class="vreemd" subset="spectype"/>' in lines
    assert not [line for line in lines if frog in line or '"head"' in line]
    assert f"{frog}mbpos-cgn" in " ".join(source.losses("conllu"))
    other = Editor(open_file(path, {"xpos_set": f"{frog}mbpos-cgn"}))
    assert (other["Golf"].tag, other["Golf"].lemma) == (xpos("N(soort,ev,basis,onz,stan)"), "golf")


@needs_shared
def test_only_the_outcome_of_corrections_is_read_and_changed():
    editor = Editor(open_file(FILES / "folia/corrections.folia.xml"))
    assert column(editor.passages(), "forms") == [f"word{n}" for n in range(1, 11)]
    editor["word4"].tag = xpos("N")
    lines = changed_lines(editor.source.file.data, editor.written())
    assert lines == ['-<pos class="pos4" />', '+<pos class="N" />']


@needs_shared
def test_a_changed_tag_is_no_longer_the_taggers():
    editor = Editor(open_file(FILES / "folia/galahad.folia.xml"))
    editor["olla"].tag = xpos("NOU-C(number=pl)")
    assert 'class="NOU-C(number=pl)" head="NOU" processor="tagsift.1"' in written(editor)


@needs_shared
def test_alternative_senses_are_no_candidates():
    (passage,) = open_file(FILES / "folia/alternatives.folia.xml").read()
    assert (sentences([passage]), passage.candidates) == (["I|go|to|the|bank|."], None)
