"""`tagsift tag` on files that are long, late in going wrong, or not files at all."""

import subprocess
import sys
import tracemalloc

import pytest
from django.core.management import call_command

from annotator.management.commands import tag
from corpora import formats
from corpora.formats import decoding, memory
from taggers import tokeniser
from taggers.training import train
from tests.building import conllu
from tests.support import TAGSIFT, environment, run

RANGE = "1-2\tdel" + "\t_" * 8 + "\n"
GOLD = RANGE + conllu("de/de/ADP el/el/DET mar/mar/NOUN ././PUNCT")
# Every sentence has words of its own, so that anything kept for each form would show.
SENTENCES = {
    "a.conllu": lambda n: f"# sent_id = {n}\n" + conllu(f"Un w{n:040} de x{n:040} y el mar ."),
    "lines.txt": lambda n: f"Un w{n:040} del x{n:040} y el mar.\n",
    "one-line.txt": lambda n: f"Un w{n:040} del x{n:040} y el mar. ",
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    gold = formats.open_bytes("gold.conllu", GOLD.encode()).read_gold()
    train([passage.sentence() for passage in gold]).model.save(path)
    return path


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK", 4000)
    monkeypatch.setattr(tokeniser, "WINDOW", 4000)
    monkeypatch.setattr(tokeniser, "MARGIN", 200)
    monkeypatch.setattr(tag, "BATCH_LINES", 1000)
    monkeypatch.setattr(memory, "_MOST_REMEMBERED", 500)


def long_file(path, sentences):
    path.write_text("".join(map(SENTENCES[path.name], range(sentences))))
    return path


@pytest.mark.parametrize("name", SENTENCES)
@pytest.mark.usefixtures("small_batches")
def test_memory_does_not_grow_with_the_file(model, tmp_path, monkeypatch, name):
    def peak(sentences):
        file = long_file(tmp_path / name, sentences)
        with (tmp_path / "out").open("w") as out:
            monkeypatch.setattr(sys, "stdout", out)
            tracemalloc.start()
            try:
                call_command("tag", file, model=model, doubt=True)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    peak(1)  # Loads the compiled code.
    short, long = peak(500), peak(4500)
    assert (tmp_path / "out").read_text().count("# sent_id") == 4500
    assert long - short < (tmp_path / name).stat().st_size / 2


@pytest.mark.parametrize("name", SENTENCES)
def test_batches_change_nothing(model, tmp_path, capsysbinary, request, name):
    file = long_file(tmp_path / name, 600)
    call_command("tag", file, model=model, doubt=True)
    whole = capsysbinary.readouterr().out
    request.getfixturevalue("small_batches")
    call_command("tag", file, model=model, doubt=True)
    assert capsysbinary.readouterr().out == whole
    assert whole.count(b"Doubt=") == 600 * (8 if name == "a.conllu" else 9)


def test_the_limit_on_uploads_does_not_apply(model, tmp_path, capsysbinary, monkeypatch):
    monkeypatch.setattr(formats.archive, "MAX_FILE_MB", 0)
    call_command("tag", long_file(tmp_path / "a.conllu", 1), model=model)
    assert b"\tmar\tmar\tNOUN\t" in capsysbinary.readouterr().out


def test_an_error_after_the_first_batch_still_fails_the_command(model, tmp_path):
    file = long_file(tmp_path / "a.conllu", 4000)
    file.write_text(file.read_text() + "1\tbroken\n")
    failed = run(tmp_path / "home", "tag", file, "--model", model, check=False)
    assert failed.returncode == 1
    assert failed.stderr.decode().endswith("a.conllu, line 40001: expected 10 columns, found 2\n")
    assert b"Traceback" not in failed.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/stdin")
def test_text_from_a_pipe_gets_range_lines_and_its_own_text(model, tmp_path):
    done = subprocess.run(
        [TAGSIFT, "tag", "/dev/stdin", "--model", model],
        input=b"Mar (del) mar",
        env=environment(tmp_path / "home"),
        capture_output=True,
        check=True,
    )
    lines = done.stdout.decode().splitlines()
    assert lines[3] == "# text = Mar (del) mar"
    assert lines[6] == "3-4\tdel" + "\t_" * 7 + "\tSpaceAfter=No"
    assert [line.split("\t")[:2] for line in lines[7:9]] == [["3", "de"], ["4", "el"]]
    assert not (tmp_path / "home").exists()


def test_the_application_is_not_loaded(model, tmp_path):
    script = "import sys, annotator.cli; annotator.cli.main(); print(*sys.modules, file=sys.stderr)"
    file = long_file(tmp_path / "a.conllu", 1)
    done = run(tmp_path, "-c", script, "tag", file, "--model", model, script=sys.executable)
    loaded = set(done.stderr.decode().split())
    assert "taggers.model" in loaded
    assert not loaded & {"annotator.settings", "corpora.models", "celery", "torch"}
