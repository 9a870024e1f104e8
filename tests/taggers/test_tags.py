import pytest

from taggers import tags


@pytest.mark.parametrize(
    ("tag", "parts"),
    [
        ("N(soort,ev,basis)", ["N", "soort", "ev", "basis"]),
        ("NOUN\tN|ev\tNumber=Sing", ["NOUN", "N", "ev", "Number=Sing"]),
        ("PUNCT\t,\t_", ["PUNCT", ","]),
        ("\tPRP$\t", ["PRP$"]),
    ],
)
def test_parts(tag, parts):
    assert tags.parts(tag) == parts


def test_an_empty_field_is_unknown_but_an_underscore_is_not():
    assert tags.extends("NOUN\tNN\tNumber=Sing", "NOUN\tNN\t")
    assert not tags.extends("NOUN\tNN\tNumber=Sing", "NOUN\tNN\t_")


def test_a_partial_tag_is_assignable_only_if_nothing_extends_it():
    seen = ["NOUN\t\t", "NOUN\tNN\t", "VERB\t\t"]
    assert tags.complete(seen) == ["NOUN\tNN\t", "VERB\t\t"]
