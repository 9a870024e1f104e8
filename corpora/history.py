"""All that people have done to a token, and to the tokens that it was split or joined from."""

from corpora.models import Decision, Edit, EditedToken, Note, Token

Event = Decision | Edit | Note


def _with_ancestors(token: Token) -> set[int]:
    found = generation = {token.pk}
    while generation:
        births = Edit.objects.filter(
            undoes=None, tokens__token__in=generation, tokens__role=EditedToken.Role.CHILD
        )
        parents = EditedToken.objects.filter(edit__in=births, role=EditedToken.Role.PARENT)
        generation = set(parents.values_list("token", flat=True)) - found
        found = found | generation
    return found


def history(token: Token) -> list[Event]:
    """Newest first."""
    ids = _with_ancestors(token)
    decisions = Decision.objects.filter(token__in=ids)
    edits = Edit.objects.filter(tokens__token__in=ids).distinct()
    events: list[Event] = [
        *decisions.select_related("person", "token", "tag", "tag_before"),
        *edits.select_related("person", "undone_by").prefetch_related("tokens__token"),
        *Note.objects.filter(token__in=ids, removed=False).select_related("person"),
    ]
    return sorted(events, key=lambda event: event.created, reverse=True)


def forms_in(edit: Edit, role: EditedToken.Role) -> list[str]:
    rows = sorted(edit.tokens.all(), key=lambda row: row.pk)
    return [row.token.form for row in rows if row.role == role]
