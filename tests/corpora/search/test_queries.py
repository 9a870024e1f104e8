import unicodedata
from uuid import uuid4

import pytest

from corpora import ledger
from corpora.decisions import undo
from corpora.models import Note, Project, Tag, Token
from corpora.projects import create_project
from corpora.search import literal, results, search
from tests.building import member, store, tag
from tests.corpora.search.texts import DOUBTFUL, act, add, change, decide, shown


@pytest.fixture
def texts(project):
    add(
        project,
        "The/the/DET/DT/_ old/old/ADJ/JJ/Degree=Pos houses/house/NOUN/NNS/Number=Plur .//PUNCT/./_",
        "It/it/PRON/PRP/Case=Nom|Number=Sing has/have/VERB/VBZ/Number=Sing its/its/PRON/PRP$/_ "
        "Café/café/NOUN/NN/Number=Sing ,/,/PUNCT/,/_",
        name="paper (1)",
        metadata={"genre": "news", "year": "1999", "place of print": "Gent"},
    )
    add(project, "huizen/huis//N(soort,mv) lopen/lopen//WW(inf) the Straße", name="letter")


@pytest.mark.parametrize(
    "cases",
    [
        {
            '"the"': ["the"],
            '"the"%c': ["The", "the"],
            '"(?i)th."': ["The", "the"],
            '[lc="th."]': ["The", "the"],
            '"hous"': [],
            '[form="h.*s"]': ["houses", "has"],
            '"old|It|\\.|THE"': ["old", ".", "It"],
            '"old|It"%l': [],
            '"cafe"%cd': ["Café"],
            '"Caf[é]"%d': ["Café"],
            '"Cafe"': [],
            unicodedata.normalize("NFD", '"Café"'): ["Café"],
            '"STRASSE"%c': ["Straße"],
            '".*SSE"%c': ["Straße"],
            '"\\p{Lu}\\w{1,2}"': ["The", "It"],
            '"."': [".", ","],
            '"."%l': ["."],
            '[word=="."]': ["."],
            '[word="." & word!=="."]': [","],
            '[lemma="house"]': ["houses"],
            '[lemma=""]': [".", "the", "Straße"],
            "“old” [lemma=‘house’] „\\.“": ["old houses ."],
            "[word='old'];": ["old"],
        },
        {
            '[tag="NOUN"]': ["houses", "Café"],
            '[pos="N.*"]': ["houses", "Café", "huizen"],
            '[tag="NNS"]': ["houses"],
            '[tag="PRP"]': ["It"],
            '[tag="PRP$"]': ["its"],
            '[tag="."]': ["."],
            '[tag="N(soort,mv)"]': ["huizen"],
            '[tag="N\\(.*"]': ["huizen"],
            '[tag="PRON PRP Case=Nom|Number=Sing"]': ["It"],
            '[tag=".*Plur.*"]': ["houses"],
            '[tag=""]': ["the", "Straße"],
            '[word="h.*" & tag!="N.*"]': ["has"],
            '[upos="N.*"]': ["houses", "Café"],
            '[xpos="V.."]': ["has"],
            '[xpos="NOUN"]': [],
            '[feats="Number=Sing"]': ["It", "has", "Café"],
            '[feats="Case=Nom|Number=Sing"]': ["It"],
            '[part="mv|Degree=.*"]': ["old", "huizen"],
            '[part="PRON" & !(part="Case=Nom" | word="x")]': ["its"],
            '[word="old" | word="It" & tag="X"]': ["old"],
        },
        {
            "<s> []": ["The", "It", "huizen"],
            "[] </s>": [".", ",", "Straße"],
            '"\\." []': [],
            '[tag="DET"] [tag="ADJ"]* @[tag="NOUN"]': ["The old @houses"],
            '[tag="DET"]? [tag="ADJ"]? [tag="NOUN"]': ["The old houses", "Café"],
            '"It" []{1,2} [tag="PRON|NOUN"]': ["It has its Café"],
            '("old" "houses" | "has") []': ["old houses .", "has its"],
            '[] [] within <doc name="letter"/>': ["huizen lopen", "lopen the", "the Straße"],
            '"the"%c within <doc genre="news" & year="19.."/>': ["The"],
            '"the"%c within <doc genre="news" year=2000>': [],
            '"the"%c within <doc genre!="news" />': ["the"],
            '"the"%c within <doc `place of print`="Gent"/> within s': ["The"],
            '[lc="the" & doc="paper (1)"] within <s/>': ["The"],
            '[lc="the" & doc.genre=""]': ["the"],
        },
    ],
    ids=["words", "tags", "sequences"],
)
def test_queries_find_what_a_linguist_expects(texts, find, cases):
    assert {query: find(query) for query in cases} == cases


def test_plain_input_finds_words_as_they_are_written(project, find):
    add(project, 'The house ( ? [ " a.c abc', "I do n't go in to can~ not it’s 10", "de el mar")
    change(project, "de", multiword="del", multiword_length=2)
    change(project, "10", form="10 000")
    cases = {
        " the  HOUSE ": ["The house"],
        **{sign: [sign] for sign in '(?["'},
        "a.c": ["a.c"],
        "house(": ["house ("],
        "i don't": ["I do n't"],
        "don’t": ["do n't"],
        "it's": ["it’s"],
        "cannot": ["can not"],
        "into": [],
        "Del": ["de el"],
        "del mar": ["de el mar"],
        "del el": [],
        "10 000": ["10 000"],
        "abc I": [],
    }
    assert {query: find(query) for query in cases} == cases


def test_a_literal_matches_its_text_alone(project, find):
    forms = ['"', "\\", '\\"', "a.c", "abc", "(?i)", "[x]", "a|b", "a", "$", "“", "{1}", "\\d", "'"]
    add(project, " ".join(f"{form}/x//{form}" for form in forms))
    for form in forms:
        for query in ("{}", "[word=={}]", "[tag={}]"):
            assert find(query.format(literal(form))) == [form]


def test_an_expression_never_runs_from_one_word_into_another(project, find):
    add(project, "a b c")
    for expression in ("a[^x]b", "a\\sb", "a\\Wb", "a\\nb", "a\nb", "a[\\b-z]b", "a[[:space:]]b"):
        assert find(f'"{expression}"') == []
    assert find('"[^b]+"') == find('"\\A(a|c)\\Z"') == ["a", "c"]
    change(project, "b", form="x\ny")
    assert find('"x.y" "c"') == ["x\ny c"]


def test_state_and_doubt(project, find):
    add(project, "unscored sure edge unsure gold decided")
    for form, doubt in {"sure": 10, "edge": 1000, "unsure": 7000, "decided": 9000}.items():
        change(project, form, doubt=doubt, lemma_doubt=doubt // 2)
    change(project, "gold", state=Token.State.GOLD)
    change(project, "decided", state=Token.State.DECIDED)
    cases = {
        '[state="doubtful"]': ["unsure"],
        '[state="checked"]': ["gold", "decided"],
        '[state="gold|doubtful"]': ["unsure", "gold"],
        '[state="decided"]': ["decided"],
        '[state="machine" & state="unchecked"]': ["unscored", "sure", "edge", "unsure"],
        "[doubt>0.1]": ["unsure"],
        "[doubt>=10%]": ["edge", "unsure"],
        '[doubt<"0,1"]': ["sure"],
        "[doubt<=.7 & lemma_doubt>0.3]": ["unsure"],
    }
    assert {query: find(query) for query in cases} == cases
    assert find("[]", order="doubt") == ["unsure", "edge", "sure", "unscored", "gold", "decided"]
    by_lemma = search(project, '[state="doubtful"]', doubtful=("lemma_doubt", 4000))
    assert by_lemma.total == 0


def test_the_person_is_whoever_made_the_latest_standing_decision(project, find):
    add(project, "one two three")
    ann, bo = member(project, "Ann"), member(project, "bo")
    decide(project, "one", ann)
    decide(project, "two", ann)
    overruling = decide(project, "two", bo)
    assert (find('[person="ann"]'), find('[person="bo"]')) == (["one"], ["two"])
    with ledger.writing(project.pk):
        undo(act(bo), project.decisions.filter(pk=overruling.pk))
    assert find('[person="ann"]') == find('[person=".*"]') == find('[person!=""]') == ["one", "two"]
    change(project, "one", state=Token.State.MACHINE)  # As when its tag is split.
    ann.username = "anne"
    ann.save()
    assert find('[person="anne"]') == ["two"]


def test_notes_match_unless_removed(project, find):
    add(project, "one two three")
    person = member(project, "ann")
    for form, text, removed in [("one", "A name?\nAsk.", False), ("two", "name", True)]:
        token = project.tokens.get(form=form)
        Note.objects.create(
            token=token, person=person, client_id=uuid4(), text=text, removed=removed
        )
    assert find('[note=".*name.*"]') == find('[note=".*"]') == ["one"]
    assert find('[note="name"]') == []


def test_a_replaced_tag_stands_for_its_successor(project, find):
    add(project, "one//OLD two//NEW")
    assert find('[tag="OLD"]') == ["one"]
    successor = tag(project, "NEW\t\t")
    project.tags.filter(value="OLD\t\t").update(status=Tag.Status.REPLACED, successor=successor)
    assert (find('[tag="NEW"]'), find('[tag="OLD"]')) == (["one", "two"], [])


def test_context_sorts_by_three_words_in_any_case_inside_the_sentence(project, find):
    add(project, "b x1 Z", "z A x2 a c", "x3 A b", "c a x4", "y z a x5 a b a")
    assert find('"x."', order="left") == ["x3", "x4", "x2", "x5", "x1"]
    assert find('"x."', order="right") == ["x4", "x3", "x5", "x2", "x1"]
    assert find('"x." []', order="right") == ["x1 Z", "x3 A", "x5 a", "x2 a"]


@pytest.mark.parametrize("order", ["text", "left", "right", "doubt"])
def test_pages_add_up_to_all_hits(project, monkeypatch, order):
    monkeypatch.setattr("corpora.search.columns.BLOCK_SLOTS", 10)
    add(project, *["b a b a", "a b", "c a a"] * 3)
    monkeypatch.setattr(results, "EARLY_HITS", 12)
    found = search(project, "[]", doubtful=DOUBTFUL, order=order)
    pages = [hit for start in range(0, 40, 4) for hit in found.hits(start, start + 4)]
    assert pages == found.hits(0, 99)
    assert len({hit.target for hit in pages}) == found.total == 27


def test_an_imported_file_is_searched_and_other_projects_are_not(project, find):
    assert find("[]") == find("a", order="left") == []
    rows = ["1-2\tdel" + "\t_" * 8, "1\tde\tde\tADP" + "\t_" * 6, "2\tel\tel\tDET" + "\t_" * 6]
    store(project, "\n".join(rows) + "\n\n", gold=True)
    other = create_project(Project(name="Other"))
    add(other, "de el")
    assert find("del") == find('[state="gold"] [tag="DET"]') == find("[] []") == ["de el"]
    assert shown(search(other, "del", doubtful=DOUBTFUL).hits(0, 9)) == []
