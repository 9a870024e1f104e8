"""The console script, run as users run it."""

import json
import os
import re
import shutil
import signal
import subprocess
import urllib.request
import zipfile

import pytest

from tests.support import SAMPLE, Server, needs, run, wait_for

GOLD, TEXT = sorted(SAMPLE.glob("gold-*")), min(SAMPLE.glob("text-*"))


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated") / "home"
    run(folder, "migrate")
    return folder


@pytest.fixture
def home(migrated, tmp_path):
    return shutil.copytree(migrated, tmp_path / "home")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    run(folder / "home", "train", *GOLD[:3], "--model", folder / "model")
    assert not (folder / "home").exists()
    return folder / "model"


def words(output):
    return [line.split("\t") for line in output.decode().splitlines() if "\t" in line]


def test_tag_splits_text_as_the_gold_did_and_adds_doubt(home, model, tmp_path):
    (tmp_path / "a.txt").write_text("The ferry doesn't run.")
    rows = words(run(home, "tag", tmp_path / "a.txt", "--model", model, "--doubt").stdout)
    assert [row[1] for row in rows] == ["The", "ferry", "does", "n't", "run", "."]
    assert rows[0][2:5] == ["the", "DET", "DT"]
    assert re.fullmatch(r"SpaceAfter=No\|Doubt=0\.\d{4}", rows[2][9])


def test_evaluate_scores_what_tag_writes_and_tag_ignores_the_files_own_tags(home, model):
    tagged, gold = (
        words(run(home, "tag", GOLD[3], "--model", model).stdout),
        words(GOLD[3].read_bytes()),
    )
    scores = json.loads(run(home, "evaluate", GOLD[3], "--model", model, "--json").stdout)
    right = sum(a[3:6] == b[3:6] for a, b in zip(tagged, gold, strict=True)) / len(gold)
    assert scores["tags"] == pytest.approx(right)
    assert 0.8 < right < 1
    assert scores["feats"] is None
    assert f"{right:.2%}" in run(home, "evaluate", GOLD[3], "--model", model).stdout.decode()


def test_import_returns_when_the_text_is_tagged(home):
    run(home, "import", "My corpus", TEXT)
    run(home, "import", "My corpus", *GOLD[:2], "--gold")
    rows = words(run(home, "export", "My corpus").stdout)
    assert len(rows) > 2000
    assert all(row[3] != "_" for row in rows)


def test_one_bad_file_stops_the_whole_import(home, tmp_path):
    (tmp_path / "bad.conllu").write_text("# fine\n1\tbroken\n")
    failed = run(home, "import", "p", GOLD[0], tmp_path / "bad.conllu", "--gold", check=False)
    assert b"bad.conllu, line 2: expected 10 columns" in failed.stderr
    assert b"no project is called 'p'" in run(home, "export", "p", check=False).stderr


def test_import_takes_a_zip_of_another_taggers_output_and_skips_duplicates(home, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.dat", "Мир\tNN\n".encode("koi8-r"))
        archive.writestr("b.dat", "Мир\tVB\n".encode("koi8-r"))
    options = [
        "--keep-tags",
        "--metadata",
        "genre=news",
        "--from",
        "tnt",
        "--encoding",
        "koi8-r",
    ]
    said = run(home, "import", "p", tmp_path / "all.zip", *options).stderr.decode()
    assert "Skipped b.dat: the same text is there already as a.dat" in said
    output = run(home, "export", "p", "--format", "conllu", "--doubt").stdout
    [row] = words(output)
    assert (row[1], row[4], row[9]) == ("Мир", "NN", "State=machine")
    assert b"genre = news" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "absent.txt", "--model", "m"], "absent.txt: No such file"),
        (["tag", TEXT, "--model", TEXT], "model file"),
        (["train", TEXT, "--model", "m"], "cannot be gold"),
        (["train", GOLD[0], "--model", "no/folder/m"], "a folder that exists"),
        (["train", "gold.conllu", "--model", "gold.conllu"], "would overwrite"),
        (["import", " ", TEXT], "project name"),
        (["import", "p", TEXT, "--set", "colum2=lemma"], "no file has the setting 'colum2'"),
        (["export", "p", "--format", "xml"], "invalid choice"),
        (["invite", "nobody"], "nobody is called"),
    ],
)
def test_an_error_is_a_plain_message(home, tmp_path, arguments, message):
    (tmp_path / "gold.conllu").write_bytes(GOLD[0].read_bytes())
    failed = run(home, *arguments, check=False, cwd=tmp_path)
    assert (failed.returncode > 0, failed.stdout) == (True, b"")
    assert message in failed.stderr.decode()
    assert b"Traceback" not in failed.stderr


def workers_of(server):
    """The processes that this server started, by role."""
    listing = subprocess.run(
        ["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], capture_output=True, text=True
    )
    rows = [line.split() for line in listing.stdout.splitlines()]
    return {row[-1]: int(row[1]) for row in rows if int(row[0]) == server.process.pid}


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout
    return state.strip()[:1] not in ("", "Z")


@needs("ps")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_server(home, ending):
    with Server(home) as server:
        assert server.address.startswith("http://127.0.0.1:")
        assert urllib.request.urlopen(f"{server.address}/healthz").status == 200
        workers = workers_of(server)
        assert workers.keys() == {"documents", "training", "control", "beat"}
        server.process.send_signal(ending)
        assert server.process.wait(30) == (0 if ending == signal.SIGINT else -ending)
        wait_for(lambda: not any(map(is_running, workers.values())), 30)
    assert "Traceback" not in server.output


@needs("ps")
def test_a_killed_worker_is_replaced(home):
    with Server(home) as server:
        killed = workers_of(server)["documents"]
        os.kill(killed, signal.SIGKILL)
        assert wait_for(lambda: workers_of(server).get("documents", killed) != killed, 30)


def test_serve_says_why_it_cannot_start(home, migrated, tmp_path):
    shutil.copytree(migrated, tmp_path / "other")
    with Server(home) as server:
        assert b"already running" in run(home, "serve", "--port", "0", check=False).stderr
        port = server.address.rpartition(":")[2]
        assert (
            b"Try another --port"
            in run(tmp_path / "other", "serve", "--port", port, check=False).stderr
        )
