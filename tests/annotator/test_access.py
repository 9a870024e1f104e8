"""Every route and method, with every role."""

import json
import re
from contextlib import contextmanager
from copy import deepcopy
from uuid import uuid4

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotator.accounts.actions import issue_api_token
from annotator.accounts.models import User
from annotator.api.root import api
from annotator.backups.keeping import storage
from annotator.backups.models import Backup
from annotator.campaigns.models import Campaign
from annotator.jobs.models import Job
from annotator.lab.actions import start
from annotator.review.acts import ACTS
from corpora.models import Project
from corpora.projects import create_project
from tests.auditing import frozen, judged, released
from tests.building import add_tagged_text, member, put_to_audit
from tests.routes import ROUTES, routes

ROLES = ["anonymous", "outsider", "mini", "corrector", "adjudicator", "manager", "admin"]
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
        releases audit close-audit abandon-audit download-release delete-release
        api:reports api:send api:send_file api:one_report api:withdraw api:releases api:archive
        api:jobs api:job api:upload api:export api:decisions api:undo""",
    "admin": "use-finding retrain recipe use-version accounts change-account api:retrain"
    " backups download-backup download-new-backup",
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
LEAST = {name: role for role, names in LEAST_ROLE.items() for name in names.split()}
# The fields and query parameters in which pages take an id, by what it is the id of.
ID_FIELDS = {
    "tag_id": "tag tags to",
    "token_id": "token at other",
    "document_id": "document documents",
    "upload_id": "file import drop allow",
    "user_id": "people assignee",
    "project_id": "source",
    "study_id": "like",
    "entry_id": "entry",
}
SECRET = "s3cret"


OPERATIONS = {
    f"api:{api.get_operation_url_name(operation, router)}": operation.methods
    for _, router in api._routers
    for view in router.path_operations.values()
    for operation in view.operations
}


def kept_backup():
    name = storage().save("backup.zip", ContentFile(b""))
    return Backup.objects.create(scheduled=True, state=Backup.State.DONE, name=name)


def furnished(project, tokens):
    """One of each thing that a route names, by the parameter's name."""
    colleague = member(project, f"colleague{project.pk}")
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
        "api_token_id": colleague.api_tokens.create(digest=uuid4().hex).pk,
        "number": 1,
        "reach": 1,
        "kind": "skip",
    }


@pytest.fixture
def ids(project, tokens):
    return furnished(project, tokens)


class Visitor:
    def __init__(self, user=None):
        self.user, self.browser, self.program = user, Client(), Client()
        if user:
            self.browser.force_login(user)
            self.program = Client(headers={"Authorization": f"Bearer {issue_api_token(user, 'x')}"})

    def send(self, method, name, ids, values=None, named=None):
        """`ids` fill the address, and `named` the body of an API call."""
        client = self.program if name.startswith("api:") else self.browser
        address = reverse(name, kwargs={key: ids[key] for key in ROUTES[name]})
        own = {"person": self.user.pk} if self.user else {}
        query = {"q": "a1", "queue": f"campaign-{ids['campaign_id']}"} | (values or {})
        if method != "POST":
            return client.generic(method, address, query_params=query)
        body = BODIES[name](named or ids) if name in BODIES else {"data": (values or {}) | own}
        return client.post(address, query_params=query, **body)

    def answers(self, name, ids, others=()):
        """The status of each method that the route takes, and whether anything was written."""
        cookies = deepcopy(self.browser.cookies)
        with undone() as wrote:
            methods = OPERATIONS.get(name) or ("GET", "POST", *others)
            statuses = {self.send(method, name, ids).status_code for method in methods}
        self.browser.cookies = cookies
        return statuses - {405}, wrote()


@contextmanager
def undone():
    """Rolls back what the block does. Gives a function that tells whether it wrote."""
    writing = re.compile(r'(INSERT|UPDATE|DELETE) (?!"accounts_apitoken" SET "last_used")')
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield lambda: any(map(writing.match, statements))
        transaction.set_rollback(True)


def test_no_route_is_left_out_or_hides_behind_anothers_name():
    names = [name for name, _ in routes(get_resolver().url_patterns)]
    assert sorted(names) == sorted(" ".join(LEAST_ROLE.values()).split()) == sorted(LEAST)
    described = [x for path in api.get_openapi_schema()["paths"].values() for x in path]
    assert len(described) == len(OPERATIONS)
    assert OPERATIONS.keys() <= LEAST.keys()


def test_each_route_is_open_to_its_role_and_no_lower(project, ids):
    users = {role: member(project, role, role) for role in ROLES[2:-1]}
    users["outsider"] = member(create_project(Project(name="Other")), "outsider", "manager")
    users["admin"] = User.objects.create(username="admin", is_admin=True)
    visitors = {role: Visitor(users.get(role)) for role in ROLES}
    project.campaigns.get().people.add(users["mini"])
    ids["api_token_id"], faults = users["outsider"].api_tokens.get().pk, []

    def walk(name):
        for role in ROLES[: ROLES.index(LEAST[name])]:
            refusal = {"anonymous": 401 if name in OPERATIONS else 302}.get(role, 403)
            if role == "outsider" and "project_id" in ROUTES[name]:
                refusal = 404
            others = ["DELETE"] if role == "outsider" else []
            if (found := visitors[role].answers(name, ids, others)) != ({refusal}, False):
                faults.append((name, role, found))
        statuses = visitors[LEAST[name]].answers(name, ids)[0]
        if not statuses or not statuses <= {200, 201, 202, 204, 302, 400}:
            faults.append((name, LEAST[name], statuses))

    for name in (name for name, least in LEAST.items() if least != "anonymous"):
        with transaction.atomic():
            if name in ("download-release", "delete-release", "api:archive"):
                released(judged(frozen(project), users["manager"]))
            elif "audit" in name:
                put_to_audit(project, [])
            walk(name)
            transaction.set_rollback(True)
    assert not faults


def test_only_the_ways_in_need_no_login_and_no_page_is_exempt_from_csrf():
    def views(patterns):
        for entry in patterns:
            if not isinstance(entry, URLResolver):
                yield entry.name, entry.callback
            elif entry.namespace != "api":
                yield from views(entry.url_patterns)

    pages = dict(views(get_resolver().url_patterns))
    open_to_all = {name for name, view in pages.items() if not getattr(view, "login_required", 1)}
    assert open_to_all == {x for x in LEAST_ROLE["anonymous"].split() if "api:" not in x}
    assert not [name for name, view in pages.items() if getattr(view, "csrf_exempt", False)]


def test_a_session_opens_no_api_call_and_a_token_no_page(project, ids):
    admin = Visitor(User.objects.create(username="admin", is_admin=True))
    admin.browser, admin.program = admin.program, admin.browser
    for name in OPERATIONS:
        assert admin.answers(name, ids) == ({401}, False), name
    assert admin.answers("project", ids) == ({302}, False)


def rows():
    """All, by model and id."""
    models = [m for m in apps.get_models() if m._meta.app_label not in ("auth", "contenttypes")]
    return {
        (model, row[model._meta.pk.attname]): row
        for model in [*models, Campaign.people.through]
        for row in model._base_manager.values()
    }


def touched(theirs):
    """Those of these rows that have changed, and the rows that have come to point at one."""
    now = rows()
    changed = [key for key, row in theirs.items() if now.get(key) != row]
    return changed + [
        (model, field.name)
        for (model, pk), row in now.items()
        if (model, pk) not in theirs
        for field in model._meta.concrete_fields
        if field.is_relation and (field.related_model, row[field.attname]) in theirs
    ]


@pytest.fixture
def intruder(project, ids):
    """The manager of another project, with the ids of its things, and the rows of the first."""
    released(judged(frozen(project), member(project, "manager", "manager")))
    for things, field in [
        *((project.tokens, name) for name in ("form", "lemma")),
        *((related, "name") for related in (project.documents, project.uploads, project.campaigns)),
        (project.tags.filter(pk=ids["tag_id"]), "value"),
        (Project.objects, "name"),
    ]:
        things.update(**{field: f"{SECRET}\t_\t_" if field == "value" else SECRET})
    theirs, other = rows(), create_project(Project(name="Other"))
    own = furnished(other, add_tagged_text(other, [{"a1": 0.01, "a2": 0.3}]))
    return Visitor(member(other, "intruder", "manager")), own, theirs


def harm(visitor, theirs, *request):
    with undone() as wrote:
        answer = visitor.send(*request)
        shown = SECRET.encode() in answer.getvalue()
        return answer.status_code, ["shown"] * shown + (touched(theirs) if wrote() else [])


def test_anothers_id_in_an_address_is_unknown(ids, intruder):
    visitor, own, theirs = intruder
    # These take an unknown id for something that is gone already.
    lenient = ("answer-proposal", "answer-offer", "api:withdraw")
    for name, parameters in ROUTES.items():
        foreign = [key for key in parameters if key.endswith("_id") or key == "number"]
        for key in set(foreign) - {"project_id"}:
            for method in OPERATIONS.get(name) or ("GET", "POST"):
                status, harmed = harm(visitor, theirs, method, name, own | {key: ids[key]})
                assert not harmed, (name, method)
                assert status in (403, 404, 405) or name in lenient, (name, method)


def test_anothers_id_in_a_form_or_query_shows_and_changes_nothing(ids, intruder):
    visitor, own, theirs = intruder
    values = {field: ids[key] for key, fields in ID_FIELDS.items() for field in fields.split()}
    choice = {"tag": own["tag_id"], "token": ids["token_id"], "seen_version": 0, "doubt": 0}
    values |= {"client_id": uuid4(), "tab": uuid4(), "queue": "word", "rows": json.dumps([choice])}
    values |= {"seen_version": 0, "doubt": 0, "edit": "join", "assign": ""}
    named = own | {"token_id": ids["token_id"]}
    inside = [name for name, keys in ROUTES.items() if "project_id" in keys]
    for name, kind in [*((name, "skip") for name in inside), *(("review-act", x) for x in ACTS)]:
        for method in OPERATIONS.get(name) or ("GET", "POST"):
            request = method, name, own | {"kind": kind}, values, named
            assert not harm(visitor, theirs, *request)[1], (name, kind, method)


def test_people_see_only_their_own_projects(alice):
    create_project(Project(name="Secret"))
    page = alice.client.get("/").text
    assert "Test" in page
    assert "Secret" not in page


def test_a_script_that_is_signed_out_gets_401_and_not_the_login_page(client, project):
    assert client.get("/", headers={"Accept": "application/json"}).status_code == 401
