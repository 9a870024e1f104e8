"""Every route, with every role."""

from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotator.accounts.actions import issue_api_token
from annotator.accounts.models import User
from annotator.backups.keeping import storage
from annotator.backups.models import Backup
from annotator.jobs.models import Job
from annotator.lab.actions import start
from corpora.models import Project
from corpora.projects import create_project
from tests.auditing import frozen, judged, released
from tests.building import member, put_to_audit

ROLES = ["anonymous", "outsider", "mini", "corrector", "manager", "admin"]
LEAST_ROLE = {
    "anonymous": "healthz login setup enter-demo set-password api:openapi-json api:api-root",
    "outsider": "projects new-project password logout api-tokens api-docs revoke-api-token"
    " api:projects",
    "mini": """project review review-items review-leave review-empty review-skipped review-context
        review-tags review-act token-about campaigns campaign-practice""",
    "corrector": """review-draw review-propose checked-throughout token read read-text
        search search-download words word concordance batches documents
        tagset tag-counts export-tagset tag
        api:project api:tags api:documents api:search api:decide""",
    "manager": """dashboard threshold models blacklist check-now remove-entry people change-member
        settings cancel-job run-job-again dismiss-job undo-batch
        change-documents delete-documents document-details files hand-to-model upload previews
        preview-tags preview export export-options export-file
        add-tag load-tags describe-tag judge-tag rename-tag merge-tag split-tag retire-tag
        restore-tag start return-loan lexicon lexicon-upload lexicon-preview lexicon-download
        lexicon-remove helpers remove-helper
        team checks switch-check export-blacklist answer-proposal reports report withdraw-report
        word-classes new-word-class word-class class-words delete-word-class
        rules rule switch-rule delete-rule learn-rules answer-offer
        errors draw-sample new-campaign start-campaign campaign close-campaign
        laboratory light-tagset experiment study delete-study
        releases audit close-audit abandon-audit download-release
        api:reports api:send api:send_file api:one_report api:withdraw api:releases api:archive
        api:jobs api:job api:upload api:export api:decisions api:undo""",
    "admin": "use-finding retrain recipe use-version accounts change-account api:retrain"
    " backups download-backup",
}
# What a call needs to get past validation. The others are sent without anything.
BODIES = {
    "api:decide": lambda ids: {
        "data": {"decisions": [{"token": ids["token_id"], "version": 0, "tag": 0, "lemma": ""}]},
        "content_type": "application/json",
    },
    "switch-check": lambda ids: {"data": {"check": "blacklist"}},
    "api:upload": lambda ids: {"data": {"kind": "text", "file": ContentFile(b"Hi.", "a.txt")}},
    "api:send": lambda ids: {
        "data": {"name": "x", "complaints": [{"token": ids["token_id"], "message": "x"}]},
        "content_type": "application/json",
    },
    "api:send_file": lambda ids: {"data": {"file": ContentFile(b"token_id,message\n1,x", "a.csv")}},
}
GUARDED = [(name, role) for role in ROLES[1:] for name in LEAST_ROLE[role].split()]


def routes(patterns, outer=(), space=""):
    for entry in patterns:
        parameters = (*outer, *entry.pattern.converters)
        if isinstance(entry, URLResolver):
            yield from routes(
                entry.url_patterns, parameters, f"{entry.namespace}:" if entry.namespace else space
            )
        else:
            yield space + entry.name, parameters


ROUTES = dict(routes(get_resolver().url_patterns))


def kept_backup():
    name = storage().save("backup.zip", ContentFile(b""))
    return Backup.objects.create(scheduled=True, state=Backup.State.DONE, name=name)


@pytest.fixture
def ids(project, tokens):
    colleague = member(project, "colleague")
    counts = dict.fromkeys(["corrected", "confident", "confirmed", "hits"], 1)
    proposed = {"form": "a2", "tag": tokens["a2"].tag, "pattern": '[word="a2"]', **counts}
    return {
        "project_id": project.pk,
        "token_id": tokens["a2"].pk,
        "sentence_id": tokens["a2"].sentence_id,
        "tag_id": tokens["a2"].tag_id,
        "upload_id": project.uploads.get().pk,
        "entry_id": project.blacklist.create(form="x").pk,
        "job_id": project.jobs.get_or_create(kind=Job.Kind.CHECK)[0].pk,
        "member_id": colleague.memberships.get().pk,
        "user_id": colleague.pk,
        "document_id": project.documents.get().pk,
        "batch_id": project.batches.create(person=colleague, client_id=uuid4()).pk,
        "file_id": project.lexicon_files.create(name="a", file=ContentFile(b"a\tN\n", "a")).pk,
        "campaign_id": project.campaigns.create(name="x", query="a1").pk,
        "proposal_id": project.proposed_entries.create(**proposed).pk,
        "report_id": project.reports.create(person=colleague, name="x", digest="x").pk,
        "class_id": project.word_classes.create(tags="NOUN").pk,
        "rule_id": project.rules.create(pattern='"a"', tag=tokens["a2"].tag).pk,
        "offer_id": project.offered_rules.create(pattern='"a"', tag=tokens["a2"].tag).pk,
        "study_id": start(project, colleague, "statistics", {}).pk,
        "backup_id": kept_backup().pk,
        "name": "statistics",
        "api_token_id": 0,
        "number": 1,
        "reach": 1,
        "kind": "skip",
    }


def visit(user, name, ids):
    client = Client()
    if user and name.startswith("api:"):
        client = Client(headers={"Authorization": f"Bearer {issue_api_token(user, name)}"})
    elif user:
        client.force_login(user)
        ids = ids | {"api_token_id": user.api_tokens.create(digest=uuid4().hex).pk}
    address = reverse(name, kwargs={key: ids[key] for key in ROUTES[name]})
    if name in BODIES:
        return client.post(address, **BODIES[name](ids))
    if name == "api:withdraw":
        return client.delete(address)
    response = client.get(address, {"q": "a1", "queue": f"campaign-{ids['campaign_id']}"})
    person = {"person": user.pk} if user else {}
    return client.post(address, person) if response.status_code == 405 else response


def test_no_route_is_left_out():
    assert sorted(ROUTES) == sorted(" ".join(LEAST_ROLE.values()).split())


@pytest.mark.parametrize(("name", "least"), GUARDED)
def test_a_route_is_open_to_its_role_and_no_lower(project, ids, name, least):
    users = {
        "outsider": member(create_project(Project(name="Other")), "outsider", "manager"),
        "mini": member(project, "mini", "mini"),
        "corrector": member(project, "corrector"),
        "manager": member(project, "manager", "manager"),
        "admin": User.objects.create(username="admin", is_admin=True),
    }
    project.campaigns.get().people.add(users["mini"])
    if name in ("download-release", "api:archive"):
        released(judged(frozen(project), users["manager"]))
    elif "audit" in name:
        put_to_audit(project, [])
    if name.startswith("api:"):
        assert visit(None, name, ids).status_code == 401
    elif name != "logout":
        assert visit(None, name, ids).url.startswith("/login/")
    for role in ROLES[1 : ROLES.index(least)]:
        hidden = role == "outsider" and "project_id" in ROUTES[name]
        assert visit(users[role], name, ids).status_code == (404 if hidden else 403), role
    assert visit(users[least], name, ids).status_code in (200, 201, 202, 204, 302, 400)


def test_a_projects_things_cannot_be_reached_through_another(project, ids):
    released(judged(frozen(project), member(project, "manager", "manager")))
    other = create_project(Project(name="Other"))
    outsider = member(other, "outsider", "manager")
    for name, parameters in ROUTES.items():
        if len(set(parameters) - {"name"}) > 1 and "project_id" in parameters:
            answer = visit(outsider, name, ids | {"project_id": other.pk})
            # These take an unknown id for something that is gone already.
            assert answer.status_code in (403, 404) or name in ("answer-proposal", "api:withdraw")
    assert (project.proposed_entries.get().accepted, project.reports.count()) == (None, 1)


def test_people_see_only_their_own_projects(alice):
    create_project(Project(name="Secret"))
    page = alice.client.get("/").text
    assert "Test" in page
    assert "Secret" not in page


def test_a_script_that_is_signed_out_gets_401_and_not_the_login_page(client, project):
    assert client.get("/", headers={"Accept": "application/json"}).status_code == 401
