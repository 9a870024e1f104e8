"""What every entry of the list of formats must do."""

import re
import unicodedata
from dataclasses import replace
from random import Random

import pytest

from corpora.formats import FORMATS, WRITABLE, FormatError, Remark, open_bytes, unpack
from corpora.formats.base import Feature
from corpora.formats.tag_fields import one_field
from tests.corpora.format_samples import opened_sample, sample, story, ud_errors, zipped
from tests.corpora.xml_support import FILES, Editor, changed_lines, column, sentences, xpos
from tests.support import needs_shared

ANNOTATED = [name for name, format in FORMATS.items() if format.holds_annotation]
TEXTUAL = [name for name, format in FORMATS.items() if not format.member]
every_format = pytest.mark.parametrize("name", FORMATS)


def _declaring(text, encoding):
    return re.sub(r"(?i)(<\?xml[^>]*encoding=.)utf-8", rf"\g<1>{encoding}", text)


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: _declaring(text, "utf-16").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + _declaring(text, "utf-16")).encode("utf-16-be"),
    "windows-1252": lambda text: _declaring(text, "windows-1252").encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "empty lines at the end": lambda text: (text + "\n \n\n").encode(),
}


def read_back(source, passages):
    """As a new upload of the export would be read."""
    again = open_bytes("again" + source.written_as.suffixes[0], source.write(passages))
    return again.read()


def lacks(source):
    return set(source.file.lacks())


def content(passages):
    return [(p.forms, p.tags, p.lemmas, p.spaces, p.starts_document) for p in passages]


@every_format
def test_a_sample_is_recognised_alone_and_in_a_zip(name):
    source = opened_sample(name)
    assert source.format.name == name
    assert source.read()[0].forms[:2] == ["Één", "café"]
    assert list(unpack(source.name, sample(name))) == [(source.name, sample(name))]
    files = {source.name: sample(name)}
    assert dict(unpack("a.zip", zipped(files))) == files


@every_format
def test_its_settings_give_the_same_reading_under_any_name(name):
    source = opened_sample(name)
    again = open_bytes("other.bin", sample(name), source.settings)
    assert (again.settings, again.read()) == (source.settings, source.read())
    assert all(choice.value in dict(choice.options) for choice in source.choices())
    locators = column(source.read(), "locators")
    assert locators == sorted(locators)
    assert 0 <= locators[0] <= locators[-1] < 2**31


@every_format
def test_any_choice_gives_words_or_a_plain_error(name):
    source, readable = opened_sample(name), 0
    for choice in source.choices():
        for value, _ in choice.options:
            try:
                other = open_bytes(source.name, sample(name), {"format": name, choice.key: value})
                assert other.settings[choice.key] == value or choice.key == "encoding"
                readable += bool(other.write(other.read()))
            except FormatError as error:
                assert str(error).startswith(source.name)  # noqa: PT017
    assert readable


@every_format
def test_a_damaged_file_gives_words_or_a_plain_error(name):
    data, random, errors = sample(name), Random(0), []
    for cut in [0, *random.sample(range(len(data)), 15)]:
        for broken in (data[:cut], data[:cut] + data[cut + 9 :] if cut else b" \n"):
            try:
                opened_sample(name, broken).read()
            except FormatError as error:
                errors.append(str(error))
    assert errors
    assert all(error.startswith("sample.") for error in errors)


@pytest.mark.parametrize("name", TEXTUAL)
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_is_read_like_a_clean_one(name, save):
    data = save(sample(name).decode("utf-8-sig").replace("\r\n", "\n"))
    source = opened_sample(name, data)
    assert source.format.name == name
    assert content(source.read()) == content(opened_sample(name).read())
    if name in ANNOTATED:
        assert source.write(source.read()) == data


@pytest.mark.parametrize("name", ANNOTATED)
def test_without_changes_it_comes_back_byte_for_byte(name):
    source = opened_sample(name)
    passages = source.read()
    assert source.write(passages) == sample(name)
    for passage in passages:
        passage.tags, passage.lemmas = [None] * len(passage.forms), [None] * len(passage.forms)
    assert source.write(passages) == sample(name)


@pytest.mark.parametrize("name", ANNOTATED)
def test_a_tag_in_another_spelling_is_no_change(name):
    source = opened_sample(name)
    passages = source.read()
    assert one_field(passages[0].tags[1]) == "N(soort,ev)"
    passages[0].tags[1] = xpos("N|soort|ev")
    assert source.write(passages) == sample(name)


@every_format
def test_one_change_changes_one_place(name):
    source = opened_sample(name)
    passages = source.read()
    before = source.write(passages), read_back(source, passages)
    passages[0].tags[1] = xpos("N(eigen,ev)")
    tags = zip(column(before[1], "tags"), column(read_back(source, passages), "tags"), strict=True)
    assert [one_field(new) for old, new in tags if one_field(old) != one_field(new)] == [
        "N(eigen,ev)"
    ]
    if not source.written_as.member:
        changed = changed_lines(before[0], source.write(passages))
        added = [line for line in changed if line[0] == "+"]
        assert len(changed) == 2 * len(added) > 0
        assert all("eigen" in line for line in added)


@every_format
def test_what_is_decided_is_written_or_named_as_lost(name):
    source = opened_sample(name)
    passages = source.read()
    passages[0].tags[1], passages[0].lemmas[1] = "X\tN(a,b)\tA=B", "жук"
    passages[0].remarks = [Remark("decided", 0.125)] * len(passages[0].forms)
    written, losses = source.write(passages), source.losses(source.written_as.name, passages)
    again = read_back(source, passages)[0]
    assert one_field(again.tags[1]) == "N(a,b)"
    has_lemma = again.lemmas[1] == "жук" or "\tжук\t".encode() in written
    assert has_lemma != (Feature.LEMMAS.value in losses)
    if not source.written_as.member:
        assert (b"A=B" in written or b'"A"' in written) != (Feature.TAG_FIELDS.value in losses)
        assert (b"decided" in written and b"0.125" in written) != (Feature.REMARKS.value in losses)


@every_format
@pytest.mark.parametrize("gone", [slice(-1), slice(-1, None)], ids=["first", "last"])
def test_a_deleted_document_is_left_out(name, gone):
    source = opened_sample(name)
    passages = source.read()
    for passage in passages[gone]:
        passage.deleted = True
    kept = [passage for passage in passages if not passage.deleted]
    assert sentences(read_back(source, passages)) == sentences(kept)
    converted = source.convert(passages, "conllu")
    assert sentences(open_bytes("a.conllu", converted).read()) == sentences(kept)
    assert ud_errors(converted) == []


def check_random_edits(source, seed, edits):
    editor, random = Editor(source), Random(seed)
    for _ in range(edits):
        editor.edit_at_random(random)
    passages, lacking = editor.passages(), lacks(source)
    written = source.write(passages)
    settings = source.settings if source.format.holds_annotation else {"format": "conllu"}
    again = open_bytes("again", written, {**settings, "encoding": ""}).read()
    forms = column(passages, "forms")
    if Feature.INNER_SPACES in lacking:
        forms = [form.replace(" ", "_") for form in forms]
    assert column(again, "forms") == forms
    if Feature.JOINED_SENTENCES not in lacking:
        assert [len(p.forms) for p in again] == [len(p.forms) for p in passages]
    if Feature.SPACING not in lacking:
        assert [p.text() for p in again] == [p.text() for p in passages]
    if any(column(source.read(), "lemmas")):
        lemmas = zip(column(passages, "lemmas"), column(again, "lemmas"), strict=True)
        assert all(ours in (None, theirs) for ours, theirs in lemmas)
    tags = zip(column(passages, "tags"), column(again, "tags"), strict=True)
    spelled = [(one_field(a), one_field(b).removesuffix("()")) for a, b in tags if a]
    assert all(ours.removesuffix("()") == theirs for ours, theirs in spelled)


@every_format
def test_splits_and_joins_at_random_are_read_back(name):
    source = opened_sample(name)
    for seed in range(25):
        check_random_edits(source, seed, edits=2 * seed)


@pytest.mark.parametrize("name", WRITABLE)
def test_a_conversion_keeps_all_that_it_does_not_name_as_lost(name):
    ours, lacking = story(), set(FORMATS[name].lacks)
    theirs = opened_sample(name, FORMATS[name].render(ours, "story")).read()
    kept = {
        Feature.WORDS: sentences,
        Feature.TAGS: lambda passages: [*map(one_field, column(passages, "tags"))],
        Feature.TAG_FIELDS: lambda passages: column(passages, "tags"),
        Feature.LEMMAS: lambda passages: column(passages, "lemmas"),
        Feature.SPACING: lambda passages: column(passages, "spaces"),
        Feature.MULTIWORDS: lambda passages: column(passages, "multiwords"),
        Feature.PARAGRAPHS: lambda passages: [p.starts_paragraph for p in passages],
        Feature.DOCUMENTS: lambda passages: [p.starts_document for p in passages],
        Feature.METADATA: lambda passages: [p.metadata for p in passages],
    }
    if Feature.WORDS in lacking:
        assert [p.text() for p in theirs] == [p.text() for p in ours]
        return
    lacking |= {Feature.TAG_FIELDS} if Feature.UPOS in lacking else set()
    for feature, view in kept.items():
        assert (view(theirs) == view(ours)) != (feature in lacking), feature


@every_format
def test_as_conllu_it_passes_the_ud_validator(name):
    source = opened_sample(name)
    passages = source.read()
    passages[0].tags[0], passages[0].lemmas[0] = xpos("a b"), "c  d"
    passages = [replace(p, remarks=[Remark("machine", 0.5)] * len(p.forms)) for p in passages]
    assert ud_errors(converted := source.convert(passages, "conllu")) == []
    assert converted.count(b"State=machine|Doubt=0.5000") == len(column(passages, "forms"))


@needs_shared
@pytest.mark.parametrize("path", sorted(FILES.glob("*/*")), ids=lambda path: path.name)
def test_files_that_users_bring(path):
    data = path.read_bytes()
    if len(data) > 200_000:
        data = data[: data.index(b"\n\n", 100_000) + 2]
    source = open_bytes(path.name, data)
    passages = source.read()
    assert path.parent.name in (source.format.name, "columns", "frog")
    if not source.needs_tokeniser:
        assert source.write(passages) == data
    if source.format.name != "conllu":
        assert ud_errors(source.convert(passages[:50], "conllu")) == []
    table = open_bytes("a.csv", source.convert(passages, "csv")).read()
    assert [p.sentence()[:3] for p in table] == [p.sentence()[:3] for p in passages]
    if path.suffix != ".xml":
        check_random_edits(source, seed=0, edits=40)
