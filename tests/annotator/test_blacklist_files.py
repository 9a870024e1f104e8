import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.checks import entries
from annotator.checks.entry_files import HEADINGS
from tests.building import url

ENTRIES = [
    ("=)", "NOUN NN", "", "", "forbidden", 'Never; see "nouns", p. 3'),
    ('"', "", "été", "", "suspect", ""),
    ("", "", "", '@[tag="NOUN" & word!=",|;"] "x"', "suspect", "-"),
    ("", "", "", '"a1"', "forbidden", ""),
]


@pytest.fixture
def load(project, tokens, manager):
    def load(data, name="list.csv"):
        file = SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        return manager.post(url("blacklist", project), {"import": "", "file": file})

    return load


def listed(project):
    return list(project.blacklist.order_by("pk").values_list(*HEADINGS))


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_export_reads_back_the_same_and_only_once(project, manager, load, kind):
    for entry in ENTRIES:
        project.blacklist.create(**dict(zip(HEADINGS, entry, strict=True)))
    data = b"".join(manager.get(url("export-blacklist", project), {"format": kind}))
    project.blacklist.all().delete()
    for _ in range(2):
        assert load(data, f"blacklist.{kind}").status_code == 302
        assert listed(project) == ENTRIES


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ('Our list\n\nPATTERN;Note\n"@""é"" []";a, b\n;\n'.encode("cp1252"), "list.csv"),
        ('Query\tComment\r\n@"e\u0301" []\ta, b\r\n'.encode("utf-16"), "list.txt"),
        ('Pattern\tNote\n"\'@""é"" []"\t"a, b"\n', "list.tsv"),
    ],
)
def test_a_file_as_people_save_it(project, load, data, name):
    load(data, name)
    assert listed(project) == [("", "", "", '@"é" []', "suspect", "a, b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1,NOUN\n", "it needs a header"),
        ("Word,Tag\n", "it has no entries"),
        ("Woord,Tag\nde,NOUN\n", "line 1: rename or remove the column “Woord”"),
        ("Word,Form\na,b\n", "line 1: two columns are for the word"),
        ("Word,Tag\na,NOUN\n\nb,NUON\n", "line 4: No tag of this project"),
        ("Word,Tag\na,NOUN\nb,N(soort,ev)\n", "line 3: it has more cells"),
        ("Word,Level\na,\nb,never\n", "line 3: the level is"),
        ("Word,Note\na,\n,why\n", "line 3: Give a word"),
        ('Pattern\tNote\n"a"\t\n[wrod="a"]\t\n', "line 3: There is no attribute wrod"),
    ],
)
def test_a_bad_file_adds_nothing_and_is_told_why(project, load, text, message):
    assert message in load(text).text
    assert not project.blacklist.exists()


def test_the_list_has_a_limit(project, load, monkeypatch):
    monkeypatch.setattr(entries, "MOST_ENTRIES", 2)
    assert "over 2 entries" in load("Word\na\nb\nc\n").text
    load("Word\na\n")
    assert "at most 2 entries" in load("Word\nb\nc\n").text
    assert project.blacklist.count() == 1
