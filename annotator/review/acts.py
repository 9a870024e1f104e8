"""The endpoints that a page's outbox sends acts to. They answer in JSON."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple

from django import forms
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.http import require_POST

from annotator.accounts.access import (
    may_undo,
    project_for_member,
    token_in,
    user_of,
)
from annotator.accounts.models import User
from annotator.forms import problems
from annotator.opinions import waiting
from annotator.opinions.models import Judgement
from annotator.review import actions, edits
from annotator.review.desk import Desk
from annotator.review.forms import (
    ActForm,
    BatchForm,
    DecisionForm,
    EditForm,
    FlagForm,
    JudgementForm,
    NoteForm,
    UndoForm,
)
from annotator.review.models import Queue
from annotator.review.payload import (
    Json,
    conflict_json,
    present_json,
    sentences_json,
    state_json,
    tags_json,
)
from annotator.review.seats import Seat
from corpora import ledger, precedents
from corpora.decisions import Act, Choice
from corpora.models import Edit, Note, Project, Token
from corpora.refusal import Refused


class Sent(NamedTuple):
    seat: Seat
    token: Token
    act: Act
    form: Any

    @property
    def project(self) -> Project:
        return self.seat.project

    @property
    def person(self) -> User:
        return self.seat.person

    @property
    def undoes(self) -> dict[str, Any]:
        """Finds the earlier act. If that one was refused there is none, and nothing to undo."""
        return {"client_id": self.form.cleaned_data["undoes"]}

    def check_owner(self, owner_id: int) -> None:
        if not may_undo(self.person, self.project, owner_id):
            raise Refused("Only the person who did this, or a manager, can take it back.")


def _decide_as_mini(sent: Sent, choice: Choice) -> bool:
    with ledger.writing(sent.project.pk):
        if not sent.token.decisions.filter(client_id=sent.act.client_id).exists():
            sent.seat.check_choice(sent.token, sent.project.tags.filter(pk=choice.tag_id).first())
        return actions.decide(sent.project, sent.act, choice)


def _decide(sent: Sent) -> Json:
    choice = sent.form.choice(sent.token.pk)
    if not (
        _decide_as_mini(sent, choice)
        if sent.seat.is_mini
        else actions.decide_on(sent.project, sent.act, choice, sent.token)
    ):
        return conflict_json(sent.token.pk)
    corrected = sent.token.tag_id and (sent.token.tag_id, sent.token.lemma) != choice[1:3]
    is_offered = corrected and not sent.seat.is_mini
    count, more = precedents.like_cases(sent.token) if is_offered else (0, False)
    analysis = {"tag": sent.token.tag_id, "lemma": sent.token.lemma}
    return {"alike": {"count": count, "more": more} | analysis}


def _undo(sent: Sent) -> Json:
    own = sent.token.decisions.filter(person=sent.person, undoes=None)
    decision = own.filter(**sent.undoes).first()
    if decision and not actions.undo(sent.project, sent.act, decision):
        return conflict_json(sent.token.pk)
    return {}


def _words(tokens: Any) -> Json:
    words = {token.pk: state_json(token) for token in tokens}
    return {"words": words, "tags": tags_json(word["tag"] for word in words.values())}


def _batch(sent: Sent) -> Json:
    choices = sent.form.cleaned_data["rows"]
    batch, left_alone = actions.decide_batch(sent.project, sent.act, choices)
    decided = Token.objects.filter(pk__in=batch.decisions.values("token"))
    return _words(decided) | {"conflicts": {pk: conflict_json(pk) for pk in left_alone}}


def _unbatch(sent: Sent) -> Json:
    if batch := sent.project.batches.filter(**sent.undoes).first():
        sent.check_owner(batch.person_id)
        actions.undo_batch(sent.project, sent.act, batch)
        return _words(Token.objects.filter(pk__in=batch.decisions.values("token")))
    return {}


def _edited(project: Project, edit: Edit) -> Json:
    """The word to look at next, and the sentences around it."""
    token = Token.objects.filter(edits__edit=edit).order_by("position").first()
    if token is None:
        return {}
    sentence = token.sentence
    near = sentence.document.sentences.filter(
        position__range=(sentence.position - 1, sentence.position)
    )
    return {"focus": token.pk, "text": sentences_json(project, near.values_list("pk", flat=True))}


def _edit(sent: Sent) -> Json:
    values = sent.form.cleaned_data
    what = values["edit"], values["parts"].split(), values["other"]
    return _edited(sent.project, edits.make_edit(sent.project, sent.act, sent.token.pk, *what))


def _unedit(sent: Sent) -> Json:
    if old := sent.token.sentence.document.edits.filter(undoes=None, **sent.undoes).first():
        sent.check_owner(old.person_id)
        return _edited(sent.project, edits.undo_edit(sent.project, sent.act, old))
    return {}


def _unnote(sent: Sent) -> None:
    # A word also shows the notes of those that it was split or joined from.
    if note := Note.objects.filter(token__project=sent.project, **sent.undoes).first():
        sent.check_owner(note.person_id)
        actions.remove_note(note)


def _flag(sent: Sent) -> None:
    note = sent.form.cleaned_data["note"]
    actions.flag(sent.project, sent.token.pk, sent.person.pk, sent.act.client_id, note)


def _judge(sent: Sent) -> None:
    values, queue = sent.form.cleaned_data, sent.seat.queue
    if queue not in waiting.QUESTIONING:
        raise Refused("Nothing is judged in this queue.")
    asked = sent.token.questions.filter(pk=values["question"])
    own = waiting.open_to(asked, queue, sent.person.pk, sent.seat.role)
    if Judgement.objects.filter(client_id=sent.act.client_id).exists():
        return
    if (question := own.filter(waiting.asked_in(queue)).first()) is None:
        raise Refused("This question is not open to you, or its audit has ended.")
    tag = sent.project.tags.filter(pk=values["tag"] or 0).first()
    if tag is None and (values["tag"] or queue == Queue.DISPUTES):
        raise Refused("Choose one of the project's tags.")
    made = {name: values[name] for name in ("client_id", "lemma", "note", "milliseconds")}
    judgement = Judgement(question=question, person=sent.person, tag=tag, **made)
    judgement.is_ruling = queue == Queue.DISPUTES
    actions.judge(sent.project, sent.act, judgement)


def _unjudge(sent: Sent) -> None:
    own = Judgement.objects.filter(question__token=sent.token, person=sent.person, withdrawn=False)
    if judgement := own.filter(**sent.undoes).first():
        actions.unjudge(sent.project, sent.act, judgement)


ACTS: dict[str, tuple[type[forms.Form], Callable[[Sent], Json | None]]] = {
    "decide": (DecisionForm, _decide),
    "undo": (UndoForm, _undo),
    "batch": (BatchForm, _batch),
    "unbatch": (UndoForm, _unbatch),
    "edit": (EditForm, _edit),
    "unedit": (UndoForm, _unedit),
    "note": (NoteForm, lambda s: actions.add_note(s.token, s.act, s.form.cleaned_data["note"])),
    "unnote": (UndoForm, _unnote),
    "flag": (FlagForm, _flag),
    "unflag": (UndoForm, lambda s: actions.unflag(s.project, s.person.pk, **s.undoes)),
    "skip": (ActForm, lambda s: actions.skip(s.project, s.token.pk, s.person.pk)),
    "unskip": (ActForm, lambda s: actions.unskip(s.project, s.token.pk, s.person.pk)),
    "judge": (JudgementForm, _judge),
    "unjudge": (UndoForm, _unjudge),
}
# What a mini editor can do to the words of a campaign. They can also take any of it back.
IN_CAMPAIGNS = ("decide", "flag", "skip", "note")
TAKING_BACK = ("undo", "unflag", "unskip", "unnote")
WHILE_BLIND = ("judge", "unjudge", "skip", "unskip")
# Counting the queues costs more than deciding. Other pages do not show them, and after a decision
# the review screen counts its own queue down, unless the word may have been in another.
WITHOUT_SIZES = ("word", "search", "document")
RECOUNTED = ("neighbour", Queue.FLAGS)


@require_POST
def act(request: HttpRequest, project_id: int, token_id: int, kind: str) -> JsonResponse:
    project, person = project_for_member(request, project_id), user_of(request)
    token = token_in(project, token_id)
    if kind not in ACTS:
        raise Http404
    # Someone else may have signed in on this browser since the act was made.
    if request.POST.get("person") != str(person.pk):
        return JsonResponse({"error": "Another person is signed in."}, status=401)
    form_class, perform = ACTS[kind]
    form = form_class(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": problems(form)}, status=400)
    values: Json = form.cleaned_data | {"person_id": person.pk}
    made = Act(**{field.name: values[field.name] for field in fields(Act)})
    seat = Seat(project, person, made.queue)
    try:
        if seat.is_mini and kind not in (*IN_CAMPAIGNS, *TAKING_BACK):
            raise Refused("A mini editor cannot do this. Flag the word instead.")
        if seat.is_blind and kind not in WHILE_BLIND:
            raise Refused("Words are only judged in this queue. Load the page again.")
        if kind in IN_CAMPAIGNS:
            seat.check_handed(token)
        answer = perform(Sent(seat, token, made, form)) or {}
    except Refused as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)
    state = {} if seat.queue in waiting.QUESTIONING else present_json(token.pk)
    refused = bool(answer.keys() & {"by", "error"})
    if seat.queue not in WITHOUT_SIZES and (refused or kind != "decide" or seat.queue in RECOUNTED):
        answer["sizes"] = Desk(seat).sizes()
    return JsonResponse(state | answer, status=409 if refused else 200)
