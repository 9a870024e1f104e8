"""Loading, describing and downloading a tagset."""

import datetime
import io

import openpyxl
import pytest

from corpora import tag_tables
from corpora.formats import FormatError
from corpora.formats.tables import xlsx_bytes
from corpora.models import Tag
from tests.annotator.tag_changes import Changes, preview, refusal
from tests.building import ADJ, NOUN, VERB, tag, url

DESCRIBED = [("\tN(soort,ev)\t", "noun, één", ""), ("\tPOS\t", "possessive", "")]
BARE = [(value, "", "") for value, _, _ in DESCRIBED]


def read(project, name, content):
    return tag_tables.read(project, name, content.encode() if isinstance(content, str) else content)


def written(project):
    return sorted(project.tags.values_list("value", "description", "guideline"))


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("a.txt", "N(soort,ev)\n\nPOS\nN|soort|ev\n", BARE),
        ("a.csv", "N(soort,ev)\r\nPOS\r\n", BARE),
        ("a.csv", 'Tag\r\n"N(soort,ev)"\r\nPOS\r\n', BARE),
        ("a.txt", "N(soort,ev)  noun, e\u0301e\u0301n\nPOS possessive", DESCRIBED),
        (
            "a.tsv",
            "Our tags\nN(soort,ev)\tnoun, één\nPOS\tpossessive\n".encode("utf-16"),
            DESCRIBED,
        ),
        ("a.csv", '"N(soort,ev)","noun, één"\nPOS,possessive\n', DESCRIBED),
        ("a.csv", "N(soort,ev);noun, één\nPOS;possessive\n", DESCRIBED),
        ("", "Title\n;\nMeaning;TAG\nnoun, één;N(soort,ev)\npossessive;POS\n", DESCRIBED),
        (
            "a.xlsx",
            xlsx_bytes([["Tag", "Uitleg"], ["N(soort,ev)", "noun, één"], ["POS", "possessive"]]),
            DESCRIBED,
        ),
        ("a.tsv", '"\tquote\n,\t"comma"\n', [('\t"\t', "quote", ""), ("\t,\t", '"comma"', "")]),
        ("a.tsv", 'N\tnoun\t"one\r\ntwo"\r\n', [("\tN\t", "noun", "one\ntwo")]),
        ("", 'Tag,Description\nN,"a\tnoun"\n```', [("\tN\t", "a noun", "")]),
        ("a.txt", "N;SG\nN;PL\n", [("\tN;SG\t", "", ""), ("\tN;PL\t", "", "")]),
        ("a.txt", "NOUN\nVERB\n", [("NOUN\t\t", "", ""), ("VERB\t\t", "", "")]),
        (
            "a.tsv",
            "Tag\tUPOS\tFEATS\nN\tNOUN\tA=b\nV\tVERB\t\n",
            [("NOUN\tN\tA=b", "", ""), ("VERB\tV\t_", "", "")],
        ),
    ],
    ids=lambda value: "",
)
def test_tagsets_are_read_as_people_keep_them(project, name, content, rows):
    assert read(project, name, content) == rows
    assert tag_tables.read_typed(project, tag_tables.as_text(read(project, name, content))) == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "a.csv: it has no tags"),
        ("N\tnoun\nN\tname\n", "line 2: N is described otherwise on line 1"),
        ("Tag,Description\n,lost\n", "line 2: there is no tag"),
        ("Tag,Description\nN(a,b),noun\n", "line 2: it has more cells"),
        ("Tag,Description,Guideline\nN(a,b),noun\n", "line 2: the tag N.a is cut at a comma"),
        ("common noun\tN\n", "line 1: “common noun” does not look like a tag"),
        ("a\tb\tc\td\n", "add a header"),
        ("N\t" + "x" * 301, "description is longer than 300"),
        ("".join(f"T{i}\n" for i in range(10_001)), "more than 10,000"),
        ("x" * 2_000_001, "at most 2 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(project, content, cause):
    with pytest.raises(FormatError, match=cause):
        read(project, "a.csv", content)


def test_the_universal_tags_are_built_in(manager, project):
    Changes(manager, project)("load", universal="on")
    assert len(written(project)) == 17
    assert ("NOUN\t\t", "noun", "") in written(project)


def test_loading_adds_and_describes_but_erases_nothing(manager, project, tokens):
    project.tags.filter(value=NOUN).update(description="old", guideline="kept")
    project.tags.filter(value=VERB).update(status=Tag.Status.RETIRED)
    change = Changes(manager, project)
    change("load", text="NN noun")
    change("load", text="UPOS\tXPOS\nADV\tRB\nVERB\tVB")
    assert written(project) == [
        (ADJ, "", ""),
        ("ADV\tRB\t", "", ""),
        (NOUN, "noun", "kept"),
        (VERB, "", ""),
    ]
    assert tag(project, VERB).status == Tag.Status.RETIRED
    assert "fill UPOS and XPOS" in refusal(preview(manager, project, "load", text="NEW"))


def test_the_first_tag_can_be_added_alone(manager, project):
    Changes(manager, project)("add", tag="N", description="noun", guideline="a\r\nb")
    assert written(project) == [("\tN\t", "noun", "a\nb")]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_download_loads_again_and_holds_no_formula(alice, project, tokens, suffix):
    project.tags.filter(value=NOUN).update(description="=1+1", guideline='say "a",\nor b')
    project.tags.create(value="\t-LRB-\t")
    data = b"".join(alice.client.get(url("export-tagset", project), {"format": suffix}))
    assert sorted(read(project, f"a.{suffix}", data)) == written(project)
    assert b",=" not in data or suffix == "xlsx"


def test_a_description_from_the_list_leaves_the_guideline(manager, project, tokens):
    address = url("describe-tag", project, tag(project, NOUN).pk)
    manager.post(address, {"description": "noun", "guideline": "when"})
    manager.post(address, {"description": "name"})
    assert "Not saved" in manager.post(address, {"description": "x" * 301}).text
    assert (NOUN, "name", "when") in written(project)


def test_counts_follow_decisions(alice, project, tokens):
    def counts():
        ids = ",".join(str(tag(project, value).pk) for value in (NOUN, VERB))
        rows = alice.client.get(url("tag-counts", project), {"tags": ids}).context["rows"]
        return {row.value: count for row, count, _ in rows}

    assert counts() == {NOUN: 6, VERB: 0}
    alice.decide(tokens["a1"], VERB)
    assert counts() == {NOUN: 5, VERB: 1}
    listed = alice.client.get(url("tagset", project), {"order": "count"}).context["rows"]
    assert [row.tag.value for row in listed] == [NOUN, VERB, ADJ]


def test_correctors_read_but_do_not_change(alice, project, tokens):
    noun = tag(project, NOUN).pk
    assert alice.client.get(url("tag", project, noun)).status_code == 200
    for kind in ("describe", "judge", "rename", "merge", "split", "retire", "restore"):
        assert alice.client.post(url(f"{kind}-tag", project, noun)).status_code == 403
    for name in ("add-tag", "load-tags"):
        assert alice.client.post(url(name, project)).status_code == 403


def test_a_tag_that_excel_has_made_a_date_is_refused(project):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Tag"], ["N"], [datetime.date(2020, 3, 1)]):
        book.active.append(row)
    book.save(file)
    with pytest.raises(FormatError, match="line 3: Excel has made"):
        read(project, "a.xlsx", file.getvalue())
