"""`tagsift convert`, and the other commands on files that are not CoNLL-U."""

import json
import sys

import pytest
from django.core.management import CommandError, call_command

from corpora.formats.joining import BROKEN_OFF
from tests.corpora.format_samples import STORY, opened, sample, story, ud_errors, zipped
from tests.corpora.xml_support import sentences
from tests.support import run


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_it_writes_the_file_and_says_what_is_dropped_without_the_application(file, tmp_path):
    script = "import sys, annotator.cli; annotator.cli.main(); print(*sys.modules, file=sys.stderr)"
    arguments = ["convert", file("a.conllu", STORY), "--to", "tsv"]
    done = run(tmp_path / "home", "-c", script, *arguments, script=sys.executable)
    assert sentences(opened(done.stdout).read()) == sentences(story())
    *dropped, modules = done.stderr.decode().splitlines()
    assert dropped[:2] == [
        "Dropped: the written form of multiword tokens",
        "Dropped: the dependency trees",
    ]
    assert not {"corpora.models", "lxml.etree", "openpyxl", "docx"} & set(modules.split())


def test_to_its_own_format_nothing_changes(file, capsysbinary):
    call_command("convert", file("a.conllu", STORY), "--to", "conllu")
    assert capsysbinary.readouterr() == (STORY.encode(), b"")


def test_after_a_late_error_the_output_is_marked_as_cut_off(file, capsysbinary, monkeypatch):
    monkeypatch.setattr("corpora.formats.memory._PIECE_CHARACTERS", 1)
    with pytest.raises(CommandError, match="line 42: expected 10 columns"):
        call_command("convert", file("a.conllu", STORY + "1\tx\n"), "--to", "tnt")
    assert capsysbinary.readouterr().out.endswith(b"\tLET()\n\n" + BROKEN_OFF)


def test_how_a_file_is_read_can_be_shown_and_changed(file, capsys):
    path = file("a.dat", "café\tNN\n".encode("mac-roman"))
    options = ["--from", "tsv", "--encoding", "mac-roman", "--set", "column2=lemma"]
    call_command("convert", path, "--explain", *options)
    assert "column2=lemma           Column 2: NN" in capsys.readouterr().out
    call_command("convert", path, "--to", "conllu", *options)
    assert "1\tcafé\tNN\t_\t" in capsys.readouterr().out
    with pytest.raises(CommandError, match="has no setting 'colum2'; it has format, encoding"):
        call_command("convert", path, "--to", "conllu", "--set", "colum2=lemma")


@pytest.mark.parametrize("format", ["conllu", "vertical"])
def test_a_zip_becomes_one_file(file, capsysbinary, format):
    path = file("a.zip", zipped({"a.conllu": STORY, "b.txt": "One more."}))
    call_command("convert", path, "--to", format)
    passages = opened(capsysbinary.readouterr().out, "out").read()
    assert sentences(passages) == [*sentences(story()), "One|more|."]
    assert passages[-1].starts_document.startswith("b")


def test_the_other_commands_take_any_format(file, tmp_path, capsysbinary):
    model, table = tmp_path / "model", file("a.xlsx", sample("xlsx"))
    both = file("a.zip", zipped({"a.vrt": sample("vertical"), "b.xml": sample("tei")}))
    call_command("train", both, "--model", model, "--untagged", file("a.docx", sample("docx")))
    assert json.loads(call_command("evaluate", table, "--model", model, "--json"))["words"] == 21
    capsysbinary.readouterr()
    call_command("tag", file("list.tsv", "Niemand\nkijkt\n"), "--model", model, "--doubt")
    tagged = capsysbinary.readouterr().out
    assert b"2\tkijkt\tkijken\tVERB\tWW(pv,tgw)\t" in tagged
    assert ud_errors(tagged) == []
    call_command("simulate", table, "--train", both, "--output", tmp_path / "out")
    assert sentences(opened((tmp_path / "out").read_bytes(), "out").read()) == sentences(story())
