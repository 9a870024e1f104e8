import pytest

from corpora import tagset
from corpora.models import Project, Tag
from corpora.projects import create_project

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


@pytest.fixture
def dutch(db):
    project = create_project(Project(name="Dutch"))
    for value in [*VALUES, "PUNCT\tLET\t_", "X\tSPEC\t_", "SYM\tSPEC\t_", "PUNCT\t$,\t_"]:
        project.tags.create(value=value)
    numeral = project.tags.get(value=VALUES[3])
    project.tags.create(value="NUM\tTEL\t_", status=Tag.Status.REPLACED, successor=numeral)
    project.tags.create(value="X\tHALF\t_", status=Tag.Status.IMPORTING)
    return project


@pytest.mark.parametrize(
    ("value", "strictly", "loosely"),
    [
        (VALUES[0], VALUES[0], VALUES[0]),
        ("NOUN\tN(soort,mv)\tNumber=Plur", VALUES[1], VALUES[1]),
        ("PUNCT\tLET()\t_", "PUNCT\tLET\t_", "PUNCT\tLET\t_"),
        ("NUM\tTEL()\t_", VALUES[3], VALUES[3]),
        ("\tN(soort,mv)\t", None, VALUES[1]),
        ("\tTEL\t", None, VALUES[3]),
        ("\tSPEC\t", None, None),
        ("PUNCT\t$(\t_", None, None),
        ("NOUN\tN(mv,soort)\tNumber=Plur", None, None),
        ("X\tHALF\t_", None, None),
    ],
)
def test_a_files_tag_means_the_projects_however_it_is_spelt(dutch, value, strictly, loosely):
    found = [tagset.resolve(dutch.pk, [value], loosely=x).get(value) for x in (False, True)]
    assert [tag and tag.value for tag in found] == [strictly, loosely]


def test_fuller_output_fits_a_project_with_one_column(db):
    project = create_project(Project(name="Typed"))
    noun = project.tags.create(value="NOUN\t\t")
    assert tagset.resolve(project.pk, VALUES, loosely=True) == dict.fromkeys(VALUES[:2], noun)


def test_imported_partial_tags_take_the_projects_spelling_and_stay_partial(dutch):
    ids = tagset.add_tags(dutch.pk, ["\tN(soort,mv)\t", "\tTEL\t", "NUM\tTEL\t_", "\tNEW(a)\t"])
    stored = [Tag.objects.get(pk=pk).value for pk in ids.values()]
    assert stored == ["\tN|soort|mv\t", "\tTW\t", VALUES[3], "\tNEW(a)\t"]
