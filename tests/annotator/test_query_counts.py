"""No page, and no act, makes more queries as a project grows."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.accounts.actions import issue_api_token
from corpora.models import Project
from tests.building import VERB, Screen, conllu, member, prediction, retag, store, tag
from tests.routes import pages

USUAL = 20
MORE = {"dashboard": 48, "items": 37, "projects": 32, "deciding": 16} | dict.fromkeys(
    ["search", "concordance", "read", "read-text", "team", "campaign", "retire-tag"], 26
)


def counted(call):
    with CaptureQueriesContext(connection) as queries:
        status = call().status_code
    assert status < 500
    return sum("SAVEPOINT" not in query["sql"] for query in queries)


def grow(project, manager, step):
    """One more of most things that pages list."""
    words = [f"w{step}x{i}" for i in range(6)]
    upload = store(project, conllu(f"the {' '.join(words)}", "the end"), f"{step}.conllu")
    retag(project, lambda form: prediction(project, form, 0.3))
    tokens = list(project.tokens.filter(sentence__document__upload=upload, form__in=words))
    one, other = (Screen(project, member(project, f"{name}{step}")) for name in "ab")
    one.decide(tokens[0], VERB)
    other.judge(tokens[0])
    one.batch(tokens[1:3])
    one.send("flag", tokens[3])
    one.send("note", tokens[4], note="Odd.")
    project.findings.create(token=tokens[5], check_id="blacklist")
    project.blacklist.create(form=words[5])
    project.campaigns.create(name=words[0], word="the").people.add(one.user, manager.user)
    tag(project, f"X\t{step}\t")


def test_every_page_takes_a_fixed_number_of_queries(project, tokens, admin, alice):
    Project.objects.update(second_opinion_share=1)
    api = {"Authorization": f"Bearer {issue_api_token(admin.user, 'a')}"}

    def counts():
        token = project.tokens.filter(form="the").earliest("pk")
        admin.get(reverse("words", args=[project.pk]))  # The search copy catches up.
        found = {}
        for name, ids, query in pages(project, token):
            address = reverse(name, kwargs=ids)
            count = counted(lambda a=address, q=query: admin.get(a, q, headers=api))
            found[name] = max(count, found.get(name, 0))
        Project.objects.update(second_opinion_share=0)
        unchecked = project.tokens.filter(state=0).latest("pk")
        found["deciding"] = counted(lambda: alice.decide(unchecked))
        Project.objects.update(second_opinion_share=1)
        items = reverse("review-items", args=[project.pk]), {"tab": alice.tab, "queue": "review"}
        return found | {"items": counted(lambda: alice.client.post(*items))}

    grow(project, admin, 0)
    few = counts()
    grow(project, admin, 1)
    many = counts()
    assert {name: (few[name], n) for name, n in many.items() if n > few[name]} == {}
    assert {name: n for name, n in many.items() if n > MORE.get(name, USUAL)} == {}
