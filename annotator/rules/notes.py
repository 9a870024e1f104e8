"""Telling a corrector that the model did not choose a tag."""

from collections.abc import Collection

from annotator.rules.models import Overruling
from corpora.database import listed
from corpora.models import Token


def _note(row: Overruling) -> str:
    model = (row.tag_before.successor or row.tag_before).label
    if row.word_class:
        return f"The model chose {model}, but this word is not in the class {row.word_class.name}."
    return f"A rule chose this tag over the model’s {model}. {row.rule.note if row.rule else ''}"


def notes(token_ids: Collection[int]) -> dict[int, str]:
    rows = Overruling.objects.filter(token__in=listed(token_ids))
    rows = rows.select_related("token", "rule", "word_class", "tag_before__successor")
    return {
        row.pk: _note(row).strip()
        for row in rows
        if row.token.state == Token.State.MACHINE and row.token.tag_id == row.tag_id
    }
