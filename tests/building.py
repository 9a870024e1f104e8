"""Building projects for tests, and acting on them as the review screen does."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client
from django.urls import reverse

from annotator.accounts.models import User
from annotator.documents.actions import upload_file
from annotator.jobs.models import Job
from annotator.tasks import run_next
from corpora import candidates, exporting, ledger, pretagging
from corpora.models import ModelVersion, Project, Tag, Token, Upload
from corpora.prediction import Prediction
from corpora.reading import by_sentence, in_chunk
from corpora.tally import CERTAIN, COLUMNS, Tally
from taggers.tagged import Tagged
from tests.building_once import build_once
from tests.support import SAMPLE

NOUN, VERB, ADJ = "NOUN\tNN\t", "VERB\tVB\t", "ADJ\tJJ\t"


def url(name, project, *arguments):
    return reverse(name, args=[project.pk, *arguments])


def conllu(*sentences):
    """Each sentence is a string of `form` or `form/lemma/UPOS/XPOS/FEATS` items."""
    rows = [
        [
            "\t".join([str(i), *w.split("/"), *"_" * (8 - w.count("/"))])
            for i, w in enumerate(s.split(), 1)
        ]
        for s in sentences
    ]
    return "".join("\n".join(lines) + "\n\n" for lines in rows)


def work(*kinds):
    """Run the waiting jobs here, as a worker would."""
    while run_next(Job.objects.filter(kind__in=kinds or Job.Kind.values)):
        pass


def upload(project, content, name="file.conllu", *, gold=False):
    data = content.encode() if isinstance(content, str) else content
    return upload_file(project, name, ContentFile(data), gold=gold)


def store(project, content, name="file.conllu", *, gold=False):
    """Import a file, and leave training and tagging waiting."""
    stored = upload(project, content, name, gold=gold)
    work(Job.Kind.IMPORT, Job.Kind.DISCARD)
    stored.refresh_from_db()
    return stored


def add_sample(project):
    """Part of the demo sample, through the real pipeline."""
    for path in [*sorted(SAMPLE.glob("gold-*"))[:2], min(SAMPLE.glob("text-*"))]:
        upload(project, path.read_bytes(), path.name, gold=path.suffix == ".conllu")
    work()
    project.refresh_from_db()


def exported(project):
    return b"".join(exporting.export(exporting.ready_uploads(project)))


def tag(project, value):
    return Tag.objects.get_or_create(project=project, value=value)[0]


def prediction(project, form, doubt, value=NOUN, lemma_doubt=0.0):
    first, second, units = tag(project, value).pk, tag(project, ADJ).pk, round(doubt * CERTAIN)
    packed = candidates.pack(
        [(first, form, round(100 - 100 * doubt)), (second, form, round(50 * doubt))]
    )
    lemma_units = round(lemma_doubt * CERTAIN)
    tag_units = units - lemma_units
    return Prediction(first, form, packed, units, tag_units, lemma_units, tag_units // 2)


def tagged(offers, *doubts):
    """What a model returns, from each word's (tag, lemma, probability) and the four measures."""
    table = np.array([offer for word in offers for offer in word], object).reshape(-1, 3)
    counts = np.array(list(map(len, offers)), int)
    return Tagged(*doubts, counts > 0, counts, table[:, 0], table[:, 1], table[:, 2].astype(float))


def retag(project, predict):
    """Apply `predict(form)` to every token, as the tagging job would."""
    for chunk in pretagging.taggable_chunks(project):
        predictions = {token.pk: predict(token.form) for token in in_chunk(chunk.pk)}
        with ledger.writing(project.pk):
            pretagging.apply(chunk, project.model, predictions)


def add_tagged_text(project, sentences):
    """Store sentences of {form: doubt} as nouns, with a stand-in model. Returns tokens by form."""
    store(project, conllu(*map(" ".join, sentences)))
    project.model = ModelVersion.objects.create(
        project=project,
        number=1,
        file="stand-in",
        has_lemmas=True,
        gold_words=0,
        decided_words=0,
        calibration_words=5000,
    )
    project.rule = Project.Rule.FIXED
    project.save()
    tag(project, VERB)
    doubts = {form: doubt for sentence in sentences for form, doubt in sentence.items()}
    known = {doubt: prediction(project, "\0", doubt) for doubt in set(doubts.values())}

    def predict(form):
        template = known[doubts[form]]
        return template._replace(lemma=form, candidates=template.candidates.replace("\0", form))

    retag(project, predict)
    return by_form(project.tokens)


def add_common_text(project, sentences):
    """`add_tagged_text` for a fixture that many tests use."""
    build_once(add_tagged_text, project, sentences)
    return by_form(project.tokens)


def by_form(tokens):
    return {token.form: token for token in tokens.order_by("pk")}


def analysis(token):
    token.refresh_from_db()
    return token.tag and token.tag.value, token.lemma, Token.State(token.state).name


def text_of(project):
    """Each sentence as its forms, with a space between them."""
    return [" ".join(row[0] for row in rows) for rows in by_sentence(project.tokens, "form")]


def assert_tallies_match_a_recount(project):
    ready = project.documents.filter(upload__state=Upload.State.READY)

    def recount(documents):
        tokens = Token.objects.filter(sentence__document__in=documents)
        return Tally.of(list(tokens.values_list(*COLUMNS))).numbers.tolist()

    assert ledger.totals(project.pk).numbers.tolist() == recount(ready)
    for document in ready:
        assert document.tally.numbers.tolist() == recount([document])


def member(project, name, role="corrector"):
    user = User.objects.create(username=name)
    project.memberships.create(user=user, role=role)
    return user


def put_to_audit(project, tokens):
    """An audit of these tokens, without its frozen files."""
    audit = project.audits.create(judging=True)
    for token in Token.objects.filter(pk__in=[token.pk for token in tokens]):
        last = token.decisions.order_by("pk").last()
        on_trial = {"tag": token.tag, "lemma": token.lemma, "token_version": token.version}
        audit.questions.create(
            project=project, token=token, decider=last and last.person, **on_trial
        )
    return audit


def at_once(*calls):
    """Run each call in a thread of its own, released together."""
    barrier = threading.Barrier(len(calls))

    def run(call):
        try:
            barrier.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


class Screen:
    """One browser tab on the review page."""

    def __init__(self, project, user):
        self.project, self.user, self.tab, self.client = project, user, uuid4(), Client()
        self.client.force_login(user)

    def load(self, queue="review"):
        answer = self.client.post(
            url("review-items", self.project), {"tab": self.tab, "queue": queue}
        )
        return answer.json()

    def forms(self, queue="review"):
        data = self.load(queue)
        forms = {word["id"]: word["form"] for s in data["sentences"] for word in s["words"]}
        return [forms[item["token"]] for item in data["items"]]

    def send(self, kind, token, **values):
        sent = {
            "client_id": uuid4(),
            "tab": self.tab,
            "queue": "review",
            "person": self.user.pk,
        } | values
        response = self.client.post(url("review-act", self.project, token.pk, kind), sent)
        response.client_id = sent["client_id"]
        return response

    def decide(self, token, value=NOUN, lemma=None, **values):
        """Decide on the token as it was when the test read it."""
        seen = {"seen_version": token.version, "doubt": token.doubt, "milliseconds": 2000}
        choice = {
            "tag": tag(self.project, value).pk,
            "lemma": token.form if lemma is None else lemma,
        }
        return self.send("decide", token, **(seen | choice | values))

    def batch(self, tokens, value=VERB, **values):
        """Give the tokens one tag, as they were when the test read them."""
        tag_id = tag(self.project, value).pk
        rows = [
            {"token": t.pk, "tag": tag_id, "lemma": t.form, "seen_version": t.version, "doubt": 0}
            for t in tokens
        ]
        return self.send(
            "batch", tokens[0], **({"queue": "word", "rows": json.dumps(rows)} | values)
        )

    def judge(self, token, value=NOUN, lemma=None, queue="second", **values):
        """Answer the token's latest question, or rule on it. No value means: I cannot tell."""
        choice = {"tag": tag(self.project, value).pk, "lemma": lemma or token.form} if value else {}
        question = token.questions.latest("pk").pk
        return self.send("judge", token, queue=queue, question=question, **choice, **values)

    def edit(self, token, edit, **values):
        return self.send("edit", token, edit=edit, **values)

    def undo(self, token, response, kind="undo", **values):
        return self.send(kind, token, undoes=response.client_id, **values)
