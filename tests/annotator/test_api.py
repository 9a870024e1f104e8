"""The JSON API."""

import json
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotator.accounts.actions import issue_api_token
from annotator.accounts.models import ApiToken, User
from annotator.jobs.models import Job
from tests.building import ADJ, VERB, analysis, conllu, work


class Program:
    def __init__(self, project, user):
        self.secret, self.base = issue_api_token(user, "tests"), f"/api/projects/{project.pk}"
        headers = {"Authorization": f"Bearer {self.secret}"}
        self.client = Client(headers=headers, enforce_csrf_checks=True)

    def get(self, path="", **query):
        return self.client.get(self.base + path, query)

    def post(self, path, **body):
        return self.client.post(self.base + path, body, "application/json")

    def upload(self, content, name="file.conllu", **fields):
        file = SimpleUploadedFile(name, content.encode())
        return self.client.post(f"{self.base}/uploads", {"file": file, "kind": "text"} | fields)


@pytest.fixture
def api(project, manager):
    return Program(project, manager.user)


def row(token, /, tag="VERB VB", **values):
    return {"token": token.pk, "version": token.version, "tag": tag, "lemma": "x"} | values


def test_upload_wait_search_decide_and_export(project, api):
    content = conllu("the/the/DET bank/bank/NOUN", "we/we/PRON bank/bank/VERB")
    sent = api.upload(content, kind="gold", metadata=json.dumps({"genre": "news"}))
    job = f"/jobs/{sent.json()['uploads'][0]['job']['id']}"
    assert (sent.status_code, api.get(job).json()["state"]) == (202, "queued")
    work(Job.Kind.IMPORT)
    assert api.get(job).json()["state"] == "done"
    assert {j["kind"] for j in api.get("/jobs", active=True).json()["items"]} == {"train", "check"}
    assert api.get("/documents").json()["items"][0]["metadata"] == {"genre": "news"}
    assert api.get().json()["gold"] == 4

    found = api.get("/search", q='"bank" within <doc genre="news"/>', offset=1).json()
    [hit] = found["hits"]
    assert (found["total"], hit["left"], hit["tag"]["label"]) == (2, "we", "VERB")
    noun = next(tag["id"] for tag in api.get("/tags").json() if tag["label"] == "NOUN")
    choice = {"token": hit["token"], "version": hit["version"], "tag": noun, "lemma": "bank"}
    assert api.post("/decisions", decisions=[choice]).json()["applied"] == 1
    assert api.get("/export").getvalue().decode() == content.replace("VERB", "NOUN")
    [logged] = api.get("/decisions").json()["items"]
    assert (logged["person"], logged["tag_before"]["label"]) == ("manager", "VERB")
    assert b"<w " in api.get("/export", format="tei").getvalue()


def test_a_retry_is_applied_once_and_a_batch_can_be_undone(project, tokens, api):
    body = {"id": str(uuid4()), "decisions": [row(tokens["a2"])]}
    first, second = (api.post("/decisions", **body).json() for _ in range(2))
    assert (first, project.decisions.count()) == (second, 1)
    assert api.post(f"/batches/{first['batch']}/undo").json() == {"undone": 1, "staying": 0}
    assert analysis(tokens["a2"])[2] == "MACHINE"


def test_an_id_that_is_used_again_for_other_decisions_loses_none(tokens, api):
    same = str(uuid4())
    api.post("/decisions", id=same, decisions=[row(tokens["a2"])])
    api.post("/decisions", id=same, decisions=[row(tokens["a2"], "ADJ JJ", version=1)])
    assert analysis(tokens["a2"])[0] == ADJ


@pytest.mark.parametrize("path", ["/documents", "/jobs", "/decisions"])
def test_an_offset_beyond_any_database_is_refused(api, path):
    assert api.get(path, offset=10**30).status_code == 422


@pytest.mark.parametrize("version", [0, 999])
def test_a_stale_or_made_up_version_overwrites_nothing(tokens, api, alice, version):
    alice.decide(tokens["a2"], ADJ)
    rows = [row(tokens["a2"], version=version), row(tokens["b1"])]
    answer = api.post("/decisions", decisions=rows).json()
    assert [(c["token"], c["version"], c["tag"]["label"]) for c in answer["conflicts"]] == [
        (tokens["a2"].pk, 1, "ADJ JJ")
    ]
    assert (analysis(tokens["a2"])[0], analysis(tokens["b1"])[0]) == (ADJ, VERB)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"tag": "VREB"}, "'VREB' names no tags"),
        ({"tag": True}, "valid integer"),
        ({"token": 10**6}, "no token 1000000"),
        ({"token": 10**30}, "less than or equal"),
        ({"lemma": "a\nb"}, "line break"),
        ({"lemma": "a\0b"}, "Null characters"),
    ],
)
def test_one_bad_decision_refuses_them_all(project, tokens, api, values, cause):
    answer = api.post("/decisions", decisions=[row(tokens["b1"]), row(tokens["a2"], **values)])
    assert answer.status_code in (400, 422)
    assert cause in str(answer.json()["detail"])
    assert not project.decisions.exists()


def test_errors_in_files_and_queries_name_their_cause(api):
    sent = api.upload(conllu("a b") + "1\tc\n").json()
    assert "the same" in api.upload(conllu("a b") + "1\tc\n").json()["duplicates"][0]
    work()
    assert "line 4" in api.get(f"/jobs/{sent['uploads'][0]['job']['id']}").json()["error"]
    assert "Did you mean lemma" in api.get("/search", q='[lema="a"]').json()["detail"]
    assert api.get("/export", format="pdf").status_code == 400
    assert api.upload("x", settings="[1]").status_code == 422


def test_an_admin_retrains(project, admin):
    answer = Program(project, admin.user).post("/retrain")
    assert (answer.status_code, answer.json()["id"]) == (202, project.jobs.get(kind="train").pk)


class TestTokens:
    def test_it_is_shown_once_kept_as_a_digest_and_can_be_revoked(self, alice, bob):
        secret = alice.client.post("/api/tokens/", {"name": "My script"}).context["secret"]
        program, token = (
            Client(headers={"Authorization": f"Bearer {secret}"}),
            ApiToken.objects.get(),
        )
        assert program.get("/api/projects").json()[0]["name"] == "Test"
        assert secret not in alice.client.get("/api/tokens/").text + token.digest
        assert bob.client.post(f"/api/tokens/{token.pk}/revoke/").status_code == 404
        alice.client.post(f"/api/tokens/{token.pk}/revoke/")
        assert program.get("/api/projects").status_code == 401

    def test_it_stops_with_its_account(self, api):
        User.objects.update(is_active=False)
        assert api.get().status_code == 401

    def test_it_opens_no_page_and_a_session_opens_no_api(self, api, manager):
        assert api.client.get("/api/tokens/").status_code == 302
        assert manager.get("/api/projects").status_code == 401
