"""What a manager sees before a change is applied."""

from typing import NamedTuple

from annotator.tagsets import blacklist
from annotator.tagsets.plans import Plan
from corpora import tag_counts
from corpora.tagset import label


class Line(NamedTuple):
    before: str
    act: str
    description: str = ""
    guideline: str = ""
    after: str = ""


class Preview(NamedTuple):
    plan: Plan
    lines: list[Line]
    use: tag_counts.Use
    examples: list[str]
    lexicon_entries: int
    rewrites: list[blacklist.Rewrite]


def _lines(plan: Plan) -> list[Line]:
    merged, described = set(plan.merged), plan.described.items()
    return [
        *(Line(label(row.value), "added", *row[1:]) for row in plan.added),
        *(Line(tag.label, "accepted") for tag in plan.accepted),
        *(Line(tag.label, "described", *row[1:]) for tag, row in described),
        *(
            Line(tag.label, "merged into" if tag in merged else "renamed to", after=label(value))
            for tag, value in plan.moves.items()
        ),
        *(Line(t.label, "retired" if t in plan.retired else "kept") for t in plan.questioned),
        *(Line(tag.label, "brought back") for tag in plan.restored),
    ]


def preview(plan: Plan) -> Preview:
    project, ids = plan.project, [tag.pk for tag in plan.touched]
    if not ids:
        return Preview(plan, _lines(plan), tag_counts.Use(), [], 0, [])
    use, examples = tag_counts.use_of(project, ids), tag_counts.examples(project, ids)
    entries = project.lexicon.filter(tag__in=ids).count()
    return Preview(plan, _lines(plan), use, examples, entries, blacklist.rewrites(plan))
