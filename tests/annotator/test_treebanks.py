import threading

import pytest

from annotator.jobs import running
from annotator.jobs.actions import cancel_job
from annotator.jobs.models import QUEUES, Job
from annotator.starting import tasks, treebanks
from tests.building import conllu, url, work
from tests.treebank_server import archive, serving

NAME = "UD_Dutch-Alpino"
FILES = {
    "nl_alpino-ud-train.conllu": conllu("De/de/DET kat/kat/NOUN"),
    "nl_alpino-ud-test.conllu": conllu("Een/een/DET hond/hond/NOUN"),
    "not-to-release/nl_alpino-ud-draft.conllu": conllu("klad/klad/NOUN"),
    "stats.xml": "<treebank/>",
}


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with serving(monkeypatch) as server:
        server.answers[NAME] = archive(NAME, FILES)
        yield server


@pytest.fixture
def fetch(project, manager):
    def fetch(name=NAME):
        response = manager.post(url("start", project), {"treebank": name})
        work("fetch", "import")
        return (
            manager.get(url("start", project)).text
            if response.status_code == 302
            else response.text
        )

    return fetch


@pytest.mark.parametrize("typed", [NAME, "Dutch-Alpino", " dutch - alpino "])
def test_the_released_files_become_gold_with_their_source_and_licence(project, fetch, typed):
    assert "has the licence <bdi>CC BY-SA 4.0" in fetch(typed)
    assert sorted(project.tokens.filter(state=1).values_list("form", flat=True)) == [
        *("De", "Een", "hond", "kat")
    ]
    assert [document.metadata for document in project.documents.all()] == 2 * [
        {
            "source": f"Universal Dependencies, {NAME}",
            "licence": "CC BY-SA 4.0",
            "contributors": "Example, Ann",
        }
    ]
    assert project.jobs.filter(kind="train", state="queued").count() == 1


def test_a_name_that_is_not_in_the_list_is_asked_for_as_typed(project, server, fetch):
    server.answers["UD_New_Language-X2"] = archive("UD_Renamed-X2", FILES)
    fetch("New Language-X2")
    assert project.tokens.count() == 4


def test_every_listed_name_is_valid():
    assert [treebanks.repository_name(name)[3:] for name in treebanks.NAMES] == treebanks.NAMES


@pytest.mark.parametrize(
    "name", ["", "Dutch", "../Dutch-Alpino", "Dutch-Alpino/x", "Dutch-Alpino?x", "Dutch-%2e", "é-x"]
)
def test_what_is_no_name_is_refused_before_any_request(project, server, fetch, name):
    assert "its language, a hyphen and a code" in fetch(name)
    assert (server.asked, project.jobs.count()) == ([], 0)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, f"There is no treebank {NAME}"),
        (503, "answered with error 503"),
        (archive(NAME, FILES)[:-30], "is damaged"),
        (archive(NAME, {}), "has no released data"),
        (
            archive(NAME, FILES | {"x-ud-x.conllu": conllu("_/_/NOUN _/_/VERB")}),
            "without its words",
        ),
    ],
    ids=["unknown", "down", "cut off", "empty", "no text"],
)
def test_a_failure_names_its_cause_and_leaves_nothing(project, server, fetch, answer, cause):
    server.answers[NAME] = answer
    assert cause in fetch()
    assert not project.uploads.exists()


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_DOWNLOAD_MB", "larger than the limit"),
        ("MAX_UNPACKED_MB", "unpacks to more than the limit"),
        ("MOST_SECONDS", "not done after"),
    ],
)
def test_each_limit_stops_the_download(project, fetch, monkeypatch, limit, cause):
    monkeypatch.setattr(treebanks, limit, 0)
    assert cause in fetch()
    assert not project.uploads.exists()


def test_a_server_that_falls_silent_is_given_up(server, fetch, monkeypatch):
    done = threading.Event()
    server.answers[NAME] = lambda handler: done.wait(30)
    monkeypatch.setattr(treebanks, "SILENCE_SECONDS", 0.1)
    page = fetch()
    done.set()
    assert "timed out" in page


def test_without_a_connection_the_page_says_what_to_do_instead(server, fetch):
    server.shutdown()
    server.socket.close()
    assert "fetch the treebank elsewhere" in fetch()


def test_a_failed_download_can_be_run_again(project, server, manager, fetch):
    whole, server.answers[NAME] = server.answers[NAME], 503
    fetch()
    server.answers[NAME] = whole
    manager.post(url("run-job-again", project, project.jobs.get().pk))
    work("fetch", "import")
    assert project.tokens.count() == 4


def test_a_cancelled_download_imports_nothing(project, fetch, monkeypatch):
    def cancelled_at_once(report, *span):
        cancel_job(project.jobs.get())
        return report

    monkeypatch.setattr(running, "REPORT_SECONDS", 0)
    monkeypatch.setattr(tasks, "within", cancelled_at_once)
    fetch()
    assert (project.jobs.get().state, project.uploads.count()) == ("cancelled", 0)


def test_a_treebank_is_not_imported_twice(project, fetch):
    fetch()
    assert f"has {NAME} already" in fetch()
    assert project.tokens.count() == 4


def test_a_second_request_waits_for_the_first(project, manager):
    manager.post(url("start", project), {"treebank": NAME})
    assert "is under way" in manager.post(url("start", project), {"treebank": "Danish-DDT"}).text
    assert project.treebanks.get().name == NAME


def test_a_download_holds_up_no_import_or_tagging():
    kinds = next(kinds for kinds in QUEUES.values() if Job.Kind.FETCH in kinds)
    assert {Job.Kind.READ, Job.Kind.IMPORT, Job.Kind.TAG}.isdisjoint(kinds)
