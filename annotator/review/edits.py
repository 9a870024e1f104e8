"""Splitting and joining. Each act is one transaction, and safe to send twice."""

from collections.abc import Sequence
from typing import Any, cast

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.opinions import judging
from annotator.review.actions import raise_flags
from corpora import editing, ledger
from corpora.decisions import Act
from corpora.editing import CHANGED, Kind, Role
from corpora.formats.base import Cut
from corpora.importing import opened
from corpora.models import Chunk, Edit, Project, Token
from corpora.pretagging import taggable_chunks
from corpora.refusal import Refused


def _fresh(project: Project, token_id: int | None) -> Token:
    tokens = project.tokens.select_related("sentence__document__upload")
    if token := tokens.filter(pk=token_id or 0).first():
        return token
    raise Refused(CHANGED)


def _check_markup(project: Project, kind: str, token: Token, other_id: int | None) -> None:
    """Refuse what could not be exported. It reads the file, so call it outside the lock."""
    left = right = token
    if kind == Kind.JOIN_WORDS:
        right = _fresh(project, other_id)
    elif kind != Kind.SPLIT_WORD:
        left = editing.word_before(token) or token
    with opened(token.sentence.document.upload) as source:
        reason = source.objection(Cut(cast(Any, kind), left.locator, right.locator))
    if reason:
        raise Refused(f"The uploaded file cannot follow: {reason}")


def _new_edit(act: Act, document_id: int) -> Edit:
    return Edit(document_id=document_id, person_id=act.person_id, client_id=act.client_id)


def _follow(project: Project, edit: Edit) -> Edit:
    """Have the changed sentences tagged again; in gold data, ask people about the new words."""
    judging.on_retiring(edit.tokens.filter(role=Role.PARENT).values_list("token", flat=True))
    tokens = Token.objects.filter(edits__edit=edit)
    chunks = taggable_chunks(project).filter(pk__in=tokens.values("sentence__chunk"))
    if project.model_id and Chunk.objects.filter(pk__in=chunks).update(model=None):
        request_job(project.pk, Job.Kind.TAG)
    if not edit.undoes_id:
        new = edit.tokens.filter(role=Role.CHILD, state_before=Token.State.GOLD)
        note = "This word is new, and needs a tag."
        raise_flags(project.pk, new.values_list("token", flat=True), edit.person_id, note)
    return edit


def make_edit(
    project: Project, act: Act, token_id: int, kind: str, parts: Sequence[str], other_id: int | None
) -> Edit:
    earlier = Edit.objects.filter(document__project=project, client_id=act.client_id)
    if not earlier.exists():
        _check_markup(project, kind, _fresh(project, token_id), other_id)
    with ledger.writing(project.pk):
        if found := earlier.first():
            return found
        token = _fresh(project, token_id)
        edit = _new_edit(act, token.sentence.document_id)
        if kind == Kind.SPLIT_WORD:
            editing.split_word(edit, token, parts)
        elif kind == Kind.JOIN_WORDS:
            editing.join_words(edit, token, _fresh(project, other_id))
        elif kind == Kind.SPLIT_SENTENCE:
            editing.split_sentence(edit, token)
        else:
            editing.join_sentences(edit, token)
        return _follow(project, edit)


def undo_edit(project: Project, act: Act, old: Edit) -> Edit:
    with ledger.writing(project.pk):
        if earlier := Edit.objects.filter(undoes=old).first():
            return earlier
        edit = _new_edit(act, old.document_id)
        editing.undo(edit, old)
        return _follow(project, edit)
