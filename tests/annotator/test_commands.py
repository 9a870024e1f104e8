"""The console script, run as users run it."""

import json
import os
import re
import signal
import subprocess
import urllib.request
import zipfile

import pytest

from tests.support import SAMPLE, Server, needs, run, wait_for

GOLD, TEXT = sorted(SAMPLE.glob("gold-*")), min(SAMPLE.glob("text-*"))


@pytest.fixture
def home(new_home):
    return new_home()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    run(folder / "home", "train", *GOLD[:3], "--model", folder / "model")
    assert not (folder / "home").exists()
    return folder / "model"


def words(output):
    return [line.split("\t") for line in output.decode().splitlines() if "\t" in line]


def test_tag_splits_text_as_the_gold_did_and_adds_doubt(model, tmp_path):
    (tmp_path / "a.txt").write_text("The ferry doesn't run.")
    rows = words(run(tmp_path, "tag", tmp_path / "a.txt", "--model", model, "--doubt").stdout)
    assert [row[1] for row in rows] == ["The", "ferry", "does", "n't", "run", "."]
    assert rows[0][2:5] == ["the", "DET", "DT"]
    assert re.fullmatch(r"SpaceAfter=No\|Doubt=0\.\d{4}", rows[2][9])


def test_evaluate_scores_what_tag_writes_and_tag_ignores_the_files_own_tags(tmp_path, model):
    home = tmp_path / "home"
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


def assert_refused(home, arguments, message):
    failed = run(home, *arguments, check=False, cwd=home.parent)
    assert (failed.returncode > 0, failed.stdout) == (True, b"")
    assert message in failed.stderr.decode()
    assert b"Traceback" not in failed.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "absent.txt", "--model", "m"], "absent.txt: No such file"),
        (["tag", TEXT, "--model", TEXT], "model file"),
        (["train", TEXT, "--model", "m"], "cannot be gold"),
        (["train", GOLD[0], "--model", "no/folder/m"], "a folder that exists"),
        (["train", "gold.conllu", "--model", "gold.conllu"], "would overwrite"),
        (["export", "p", "--format", "xml"], "invalid choice"),
    ],
)
def test_an_error_is_a_plain_message(tmp_path, arguments, message):
    (tmp_path / "gold.conllu").write_bytes(GOLD[0].read_bytes())
    assert_refused(tmp_path / "home", arguments, message)


def test_so_is_an_error_of_a_command_that_opens_the_database(home):
    assert_refused(home, ["import", " ", TEXT], "project name")
    misspelt = ["import", "p", TEXT, "--set", "colum2=lemma"]
    assert_refused(home, misspelt, "no file has the setting 'colum2'")
    assert_refused(home, ["invite", "nobody"], "nobody is called")


def workers_of(server):
    """The processes that this server started, by role."""
    listing = subprocess.run(
        ["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], capture_output=True, text=True
    )
    rows = re.findall(rf"^ *{server.process.pid} +(\d+) .* child (\w+)", listing.stdout, re.M)
    return {role: int(pid) for pid, role in rows}


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout
    return state.strip()[:1] not in ("", "Z")


def assert_all_end(server, ending):
    workers = workers_of(server)
    assert workers.keys() - {"web"} == {"documents", "training", "control", "beat"}
    server.process.send_signal(ending)
    assert server.process.wait(30) == (0 if ending == signal.SIGINT else -ending)
    wait_for(lambda: not any(map(is_running, workers.values())), 30)
    assert "Traceback" not in server.output


@needs("ps")
def test_no_process_outlives_a_killed_server(home):
    with Server(home) as server:
        assert_all_end(server, signal.SIGKILL)


@needs("ps")
def test_the_server_replaces_a_worker_keeps_others_out_and_leaves_no_process(home, new_home):
    with Server(home) as server:
        assert server.address.startswith("http://127.0.0.1:")
        assert urllib.request.urlopen(f"{server.address}/healthz").status == 200
        killed = workers_of(server)["documents"]
        os.kill(killed, signal.SIGKILL)
        assert_refused(home, ["serve", "--port", "0"], "already running")
        port = server.address.rpartition(":")[2]
        assert_refused(new_home("other"), ["serve", "--port", port], "Try another --port")
        assert wait_for(lambda: workers_of(server).get("documents", killed) != killed, 30)
        assert_all_end(server, signal.SIGINT)
