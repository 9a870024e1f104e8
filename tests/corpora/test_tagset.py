import pytest

from corpora import tagset
from corpora.models import Tag

VALUES = [
    "NOUN\tN|soort|ev\tNumber=Sing",
    "NOUN\tN|soort|mv\tNumber=Plur",
    "PUNCT\t,\t_",
    "NUM\tTW\t_",
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("mv n", [1]),
        ("N(soort,ev)", [0]),
        ("plur", [1]),
        ("singular", [0]),
        (",", [2]),
        ("n", [0, 1, 3]),
        ("noun tw", []),
    ],
)
def test_search_by_parts_in_any_order_closest_first(query, found):
    results = tagset.search([Tag(value=value) for value in VALUES], query)
    assert [tag.value for tag in results] == [VALUES[i] for i in found]


def test_a_tag_is_described_in_words_unless_someone_has_described_it():
    assert (
        tagset.in_words(Tag(value="PRON\t\tPronType=Int,Rel|Odd=Yes"))
        == "pronoun, interrogative or relative"
    )
    assert tagset.in_words(Tag(value=VALUES[0], description="count noun")) == "count noun"
