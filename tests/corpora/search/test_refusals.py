import random

import pytest

from corpora.search import QueryError, values
from tests.corpora.search.texts import add

MISTAKES = {
    " ": "Type a word",
    "[word=house]": "At character 7 the query has house] where it needs a value in quotes",
    '[word="a"': "ends too soon. It needs ] to close the word",
    '"a" "b': "The quote at character 5 is never closed",
    '("a"': "It needs ) to close the group",
    '[word="a" tag="b"]': "or & or | before another condition",
    '"the" house': "At character 7 the query has house where it needs a word",
    '@("a")': "At character 2",
    '[lema="a"]': "There is no attribute lema. Did you mean lemma?",
    '[state="good"]': "There is no state good. Did you mean gold?",
    '"a" within <doc author="x"/>': "no metadata called author. There are: name, genre.",
    '"a" within <text/>': "where it needs <doc",
    '"a" within <doc year>0.5/>': "Metadata is compared as text",
    '"a"%x': "%x at character 4 is no flag",
    '"a"{3,1}': "the smaller number must come first",
    '"a"{x}': "The count at character 4 should look like",
    '"?"': '"?" is no regular expression',
    '"a)(b"': '"a)(b" is no regular expression',
    '[tag="N(soort"]': "Put \\ before",
    "[doubt>20]": "with a number from 0 to 1",
    "[doubt=0.2]": "Compare doubt with < or >",
    "[word>0.2]": "word cannot be compared",
    '"a" </s> <s> "b"': "a match stays inside one sentence",
    '"a" <s> "b"': "a match stays inside one sentence",
    "<s>": "The query has no word",
}
EXCESSES = {
    "a" * 10_001: "at most 10,000 characters",
    "a " * 101: "at most 100 words",
    "[] " * 301: "more than 300 words and conditions",
    "[]{1001}": "above 1000",
    "[]{" + "9" * 5000 + "}": "above 1000",
    "[" + "!" * 5000 + 'word="a"]': "nested more than 50 deep",
    "(([]?){1000}){1000}": "repeats too much",
    '"(a{1000}){1000}"': "are too large",
    '"(?x)a{1 000}"': "a kind of bracket",
    '"((?R))"': "a kind of bracket",
    '"' + "(" * 2000 + ")" * 2000 + '"': "too intricate",
}


def test_a_refusal_names_its_cause(project, find):
    add(project, "a b", metadata={"genre": "news"})
    for query, cause in (MISTAKES | EXCESSES).items():
        with pytest.raises(QueryError) as refusal:
            find(query)
        assert cause in str(refusal.value)
        assert len(str(refusal.value)) < 200


@pytest.mark.parametrize("query", ['"(a|aa)+"', '"(?!x)(a|aa)+"', '[tag="(a|aa)+"]'])
def test_a_runaway_expression_is_stopped(project, find, monkeypatch, query):
    monkeypatch.setattr(values, "REGEX_SECONDS", 0.02)
    add(project, f"{'a' * 60}b//{'a' * 60}b")
    with pytest.raises(QueryError, match="takes too long"):
        find(query)


def test_the_limits_lie_above_real_use(project, find):
    add(project, " ".join(["w7", "b"] * 1000))
    word_list = "|".join(f"w{i}" for i in range(1500))
    assert len(find(f'"{word_list}"')) == len(find('"\\d{4}-\\d{2}-\\d{2}|b"')) == 1000
    for query in ('<s> ("w7" "b")+ </s>', "<s> []* []* []{0,1000} </s>", "[]{1000} []{1000}"):
        assert [len(hit.split()) for hit in find(query)] == [2000]


def test_a_mistyped_query_gives_hits_or_a_refusal(project, find):
    add(project, "a b", metadata={"genre": "news"})
    query = '<s> @[word="(a|[b-c]){1,2}"%cd & !(doubt>0.1)]+ ("\\p{L}"|[]){0,2}'
    query += ' within <doc genre="n.*"/>'
    chance, outcomes = random.Random(1), set()
    for _ in range(400):
        typed = list(query)
        for _ in range(chance.randint(1, 3)):
            typed[chance.randrange(len(typed))] = chance.choice(["", *query, "\0", "“", "²", "٣"])
        try:
            outcomes.add(bool(find("".join(typed))))
        except QueryError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}
