"""Adding to the blacklist and taking from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.utils.text import Truncator

from annotator.checks.base import Scan
from annotator.checks.blacklist import Blacklisted, tag_problems
from annotator.checks.models import Entry, Proposal
from annotator.checks.schedule import check_now
from annotator.workbench import hits
from corpora import ledger, search
from corpora.models import Project, Token
from corpora.refusal import Refused

# Each is a search in every run, and each decision reads the forbidden ones.
MOST_ENTRIES = 2000
EXAMPLES = 8


class Preview(NamedTuple):
    hits: int
    checked: int
    doubtful: int
    lines: list[hits.Line]


def fault(project: Project, entries: Sequence[Entry]) -> tuple[int, str] | None:
    """The first of these that cannot work in the project, and why."""
    for place, entry in enumerate(entries):
        try:
            if entry.pattern:
                search.search(project, entry.pattern, doubtful=("doubt", 0), copy=search.Copy())
        except search.QueryError as error:
            return place, str(error)
    return next((pair for pair in enumerate(tag_problems(project, entries)) if pair[1]), None)


def preview(project: Project, entry: Entry) -> Preview:
    """With examples from all over the text."""
    scan = Scan(project)
    found, (measure, threshold) = scan.search(entry.query), scan.doubtful
    _, once = np.unique(found.targets("id"), return_index=True)
    checked = found.targets("state")[once] != Token.State.MACHINE
    doubtful = found.targets(measure)[once] > threshold
    spread = np.linspace(0, len(once) - 1, min(EXAMPLES, len(once))).astype(int)
    lines = [x for at in once[spread].tolist() for x in hits.lines(project, found, at, at + 1)]
    return Preview(len(once), int(checked.sum()), int(doubtful.sum()), lines)


def unlisted(project: Project, entries: Sequence[Entry]) -> list[Entry]:
    """Those that the blacklist lacks, each once."""
    listed = {entry.identity for entry in project.blacklist.all()}
    new: dict[object, Entry] = {}
    for entry in entries:
        new.setdefault(entry.identity, entry)
    return [entry for identity, entry in new.items() if identity not in listed]


def add(project: Project, entries: Sequence[Entry]) -> int:
    """Tells how many were new."""
    with ledger.writing(project.pk):
        new = unlisted(project, entries)
        if project.blacklist.count() + len(new) > MOST_ENTRIES:
            raise Refused(
                f"A blacklist can have at most {MOST_ENTRIES:,} entries. "
                'Many words fit in one pattern, as in [word="a|an|the"].'
            )
        Entry.objects.bulk_create(new)
        check_now(project)
    return len(new)


def remove(entry: Entry) -> None:
    project = entry.project
    with ledger.writing(project.pk):
        project.findings.filter(check_id=Blacklisted.id, key=str(entry.pk)).delete()
        entry.delete()
        check_now(project)  # A run in progress may yet store findings of it.


def answer(proposal: Proposal, *, accepted: bool) -> None:
    """The first answer counts."""
    project, level = proposal.project, Entry.Level.SUSPECT
    with ledger.writing(project.pk):
        waiting = project.proposed_entries.filter(pk=proposal.pk, accepted=None)
        if waiting.update(accepted=accepted) and accepted:
            note = f"{proposal.description} has often been corrected to {proposal.better}."
            note = Truncator(note).chars(Entry._meta.get_field("note").max_length or 0)
            add(project, [Entry(project=project, pattern=proposal.pattern, level=level, note=note)])
