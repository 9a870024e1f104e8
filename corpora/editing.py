"""Splitting and joining words and sentences. Call these inside `ledger.writing`.

Each takes an unsaved `Edit` that says who acts, and freshly read tokens. The text's characters are
only ever cut differently, so that an export can still find every word in the uploaded file.
"""

from collections.abc import Sequence

from django.db.models import F

from corpora import ledger
from corpora.decisions import STANDING
from corpora.formats.base import MAX_SENTENCE_WORDS
from corpora.models import Decision, Edit, EditedToken, Sentence, Token
from corpora.refusal import Refused

Kind, Role = Edit.Kind, EditedToken.Role
CHANGED = "The text has been split or joined here since you saw it."
_OPPOSITE = {
    Kind.SPLIT_WORD: Kind.JOIN_WORDS,
    Kind.JOIN_WORDS: Kind.SPLIT_WORD,
    Kind.SPLIT_SENTENCE: Kind.JOIN_SENTENCES,
    Kind.JOIN_SENTENCES: Kind.SPLIT_SENTENCE,
}


def word_before(token: Token) -> Token | None:
    """The word before this one in its document."""
    sentence = token.sentence
    if token.position:
        return sentence.tokens.get(position=token.position - 1)
    before = sentence.document.sentences.filter(position=sentence.position - 1)
    return Token.objects.filter(sentence__in=before).order_by("position").last()


def _multiword_around(token: Token) -> Token | None:
    """The first word of the multiword token that this word is part of."""
    firsts = token.sentence.tokens.filter(multiword_length__gt=0, position__lte=token.position)
    return firsts.filter(position__gt=token.position - F("multiword_length")).first()


def _refuse_multiword(first: Token | None) -> None:
    if first:
        raise Refused(
            f"This is part of “{first.multiword}”, which is written as one token. "
            "First join its two words."
        )


def _check_length(words: int) -> None:
    if words > MAX_SENTENCE_WORDS:
        raise Refused(f"A sentence may have at most {MAX_SENTENCE_WORDS:,} words.")


def _log(edit: Edit, kind: Edit.Kind, roles: dict[EditedToken.Role, Sequence[Token]]) -> None:
    edit.kind = kind
    edit.save()
    EditedToken.objects.bulk_create(
        EditedToken(edit=edit, token=token, role=role, state_before=token.state)
        for role, tokens in roles.items()
        for token in tokens
    )


def _replace(edit: Edit, kind: Edit.Kind, parents: list[Token], children: list[Token]) -> None:
    """Retire adjacent words, and put others in their place."""
    first, growth = parents[0], len(children) - len(parents)
    sentence = first.sentence
    _check_length(sentence.tokens.count() + growth)
    sentence.tokens.filter(position__gt=parents[-1].position).update(
        position=F("position") + growth
    )
    for position, child in enumerate(children, first.position):
        child.sentence, child.position = sentence, position
        child.save()
    _log(edit, kind, {Role.PARENT: parents, Role.CHILD: children})
    Token.objects.filter(pk__in=[parent.pk for parent in parents]).update(state=Token.State.RETIRED)
    change = ledger.tally_of(children) - ledger.tally_of(parents)
    ledger.record_change(sentence.document_id, [sentence.chunk_id], change)


def _child(parent: Token, form: str, space_after: bool) -> Token:
    # No tagger writes into a gold file, so there a new word is gold with an unknown tag.
    state = Token.State.GOLD if parent.state == Token.State.GOLD else Token.State.MACHINE
    return Token(
        project_id=parent.project_id,
        locator=parent.locator,
        form=form,
        space_after=space_after,
        state=state,
    )


def split_word(edit: Edit, token: Token, parts: Sequence[str]) -> None:
    _refuse_multiword(_multiword_around(token))
    if len(parts) < 2:
        raise Refused("Type a space where the word should be split.")
    children, rest = [], token.form
    for part in parts:
        if not part or not rest.startswith(part):
            break
        rest = rest.removeprefix(part)
        children.append(_child(token, part, rest[:1].isspace() if rest else token.space_after))
        rest = rest.lstrip()
    if rest or len(children) < len(parts):
        raise Refused(f"The parts must spell “{token.form}”: add only spaces.")
    _replace(edit, Kind.SPLIT_WORD, [token], children)


def join_words(edit: Edit, left: Token, right: Token) -> None:
    if left.sentence_id != right.sentence_id or left.position + 1 != right.position:
        raise Refused(CHANGED)
    if left.multiword_length == 2:
        form = left.multiword
    else:
        _refuse_multiword(_multiword_around(left) or _multiword_around(right))
        form = left.form + " " * left.space_after + right.form
    _replace(edit, Kind.JOIN_WORDS, [left, right], [_child(left, form, right.space_after)])


def _shift_later(sentence: Sentence, by: int) -> None:
    later = sentence.document.sentences.filter(position__gt=sentence.position)
    later.update(position=F("position") + by)


def split_sentence(edit: Edit, token: Token, *, starts_paragraph: bool = False) -> None:
    """Start a new sentence at this word."""
    old = token.sentence
    if not token.position:
        raise Refused("A sentence starts here already.")
    if (first := _multiword_around(token)) != token:
        _refuse_multiword(first)
    _shift_later(old, 1)
    new = old.document.sentences.create(
        chunk_id=old.chunk_id, position=old.position + 1, starts_paragraph=starts_paragraph
    )
    moving = old.tokens.filter(position__gte=token.position)
    moving.update(sentence=new, position=F("position") - token.position)
    _log(edit, Kind.SPLIT_SENTENCE, {Role.BOUNDARY: [token]})
    ledger.revise([old.chunk_id])


def join_sentences(edit: Edit, token: Token) -> None:
    """Add the sentence that this word starts to the one before it."""
    old, before = token.sentence, word_before(token)
    if token.position:
        raise Refused(CHANGED)
    if before is None:
        raise Refused("This is the first sentence of its document.")
    _check_length(before.position + 1 + old.tokens.count())
    Token.everything.filter(sentence=old).update(
        sentence=before.sentence, position=F("position") + before.position + 1
    )
    edit.started_paragraph = old.starts_paragraph
    _log(edit, Kind.JOIN_SENTENCES, {Role.BOUNDARY: [token]})
    _shift_later(old, -1)
    ledger.revise([old.chunk_id, before.sentence.chunk_id])
    old.delete()


def _undo_word_edit(edit: Edit, old: Edit, rows: list[EditedToken]) -> None:
    made = [row.token for row in rows if row.role == Role.CHILD]
    places = [(token.sentence_id, token.position - i) for i, token in enumerate(made)]
    if len(set(places)) > 1:
        raise Refused("A later split or join stands in the way. Undo that first.")
    standing = Decision.objects.filter(STANDING, token__in=made)
    if other := standing.exclude(person=edit.person_id).first():
        raise Refused(f"{other.person} has decided on “{other.token.form}” since.")
    for row in rows:
        if row.role == Role.PARENT:
            row.token.state = row.state_before
    originals = [row.token for row in rows if row.role == Role.PARENT]
    _replace(edit, _OPPOSITE[Kind(old.kind)], made, originals)


def undo(edit: Edit, old: Edit) -> None:
    """Words come back with the analysis and the history that they had."""
    edit.undoes, rows = old, list(old.tokens.select_related("token__sentence").order_by("pk"))
    if any(row.token.state == Token.State.RETIRED for row in rows if row.role != Role.PARENT):
        raise Refused("A later split or join stands in the way. Undo that first.")
    if old.kind == Kind.SPLIT_SENTENCE:
        join_sentences(edit, rows[0].token)
    elif old.kind == Kind.JOIN_SENTENCES:
        split_sentence(edit, rows[0].token, starts_paragraph=old.started_paragraph)
    else:
        _undo_word_edit(edit, old, rows)
