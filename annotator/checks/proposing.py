"""Proposing blacklist entries from corrections that repeat.

The tagger learns from corrections, so most that repeat say little about the words that are left.
An entry is therefore narrowed to the words that are worth a look: by a neighbour, where that sets
the corrected cases apart, and by doubt, unless the tagger was confident each time.
"""

from collections import Counter
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from annotator.checks.base import Scan
from annotator.checks.blacklist import Blacklisted
from annotator.checks.corrections import REPEATED, Evidence
from annotator.checks.models import Proposal
from corpora.decisions import successors_of
from corpora.models import Project
from corpora.search import literal
from taggers.arrays import Bools, Ints

# Of a word's confident cases, so many must be wrong for all the others to deserve a look.
OFTEN = 0.1
# A neighbour must go with this share of the corrected cases, and without this share of the right.
SEPARATES = 2 / 3
MOST_WAITING = 50
LONGEST_WORD = 300
_SHOWN = ["pattern", "description", "better", "corrected", "confident", "confirmed", "hits"]


class _Context(NamedTuple):
    fits: Bools  # Over the slots of one word and tag.
    step: int = 1  # Where the neighbour stands.
    pattern: str = ""
    words: str = ""


def _commonest(values: Ints) -> int:
    return int(Counter(values.tolist()).most_common(1)[0][0])


def _neighbours(evidence: Evidence, slots: Ints, step: int) -> Iterator[_Context]:
    """The kind of tag and the word that most corrected cases have on one side."""
    corrected, beside = evidence.corrected[slots], evidence.beside[step]
    side, edge, end = ("after", "<s>", "start") if step < 0 else ("before", "</s>", "end")
    classes = evidence.class_of[evidence.now.tags(lambda name: beside(name)[slots])]
    words = evidence.scan.copy.forms.ranks[beside("form")[slots]]
    if name := evidence.classes[number := _commonest(classes[corrected])]:
        yield _Context(classes == number, step, f"[part={literal(name)}]", f" {side} {name}")
    fits = words == _commonest(words[corrected])
    if word := evidence.form(beside, slots[fits][0]):
        yield _Context(fits, step, f"{literal(word)}%c", f" {side} “{word}”")
    else:
        yield _Context(fits, step, edge, f" at the {end} of a sentence")


def _context(evidence: Evidence, slots: Ints) -> _Context:
    """The neighbour that best sets the corrected cases off from the right ones, if any does."""
    corrected = evidence.corrected[slots]
    right = evidence.checked[slots] & ~corrected

    def separation(context: _Context) -> float:
        with_it, without = context.fits[corrected], ~context.fits[right]
        return min(with_it.mean(), without.mean()) if with_it.sum() >= REPEATED else 0

    if right.sum() >= REPEATED:
        sides = [*_neighbours(evidence, slots, -1), *_neighbours(evidence, slots, 1)]
        if separation(best := max(sides, key=separation)) >= SEPARATES:
            return best
    return _Context(np.ones(len(slots), bool))


def _least_doubt(evidence: Evidence, slots: Ints) -> float | None:
    """The doubt from which on these words deserve a look: zero for all, and None for none."""
    corrected, decided = evidence.corrected[slots], evidence.decided[slots]
    confident, gold = evidence.confident[slots], evidence.checked[slots] & ~decided
    unseen = evidence.weights[slots] @ evidence.unseen[slots]
    # People correct what strikes them, and leave no record of the right cases that they read.
    read = (confident | gold).sum() + evidence.share_seen * unseen
    wrong = (confident & corrected).sum()
    if wrong >= REPEATED and wrong / (read + 2) >= max(OFTEN, evidence.worth):
        return 0
    too_sure = (corrected.sum() + 1) / (evidence.doubts[slots][decided].sum() + 1)
    return max(round(float(evidence.worth / too_sure), 3), 0.001) if too_sure > 1 else None


def _proposal(evidence: Evidence, slots: Ints, lemma: str) -> Proposal | None:
    form, tag = evidence.form(evidence.column, slots[0]), evidence.now.rows[evidence.tags[slots[0]]]
    context, now = _context(evidence, slots), evidence.now
    slots = slots[context.fits]
    if (least := _least_doubt(evidence, slots)) is None or len(form) > LONGEST_WORD:
        return None
    if not (evidence.unseen[slots] & (evidence.doubts[slots] >= least)).any():
        return None
    tests = [
        f"word={literal(form)}%c & tag={literal(tag.label)}",
        *[f"lemma={literal(lemma)}"] * bool(lemma),
        f"{evidence.measure}>={least}" if least else 'state="unchecked"',
        'state!="doubtful"',
    ]
    sides = [f"@[{' & '.join(tests)}]", context.pattern][:: context.step]
    corrected = slots[evidence.corrected[slots]]
    better = _commonest((evidence.column("lemma") if lemma else evidence.tags_now)[corrected])
    with_lemma = f" with lemma “{lemma}”" * bool(lemma)
    return Proposal(
        project=evidence.scan.project,
        form=form.casefold(),
        tag=tag,
        pattern=" ".join(sides).strip(),
        description=f"“{form}” as {tag.label}{with_lemma}{context.words}",
        better=f"“{evidence.scan.copy.lemmas.words[better]}”" if lemma else now.rows[better].label,
        corrected=len(corrected),
        confident=int(evidence.confident[corrected].sum()),
        confirmed=int(evidence.checked[slots].sum()) - len(corrected),
    )


def _answered(project: Project) -> set[tuple[str, int]]:
    rows = list(project.proposed_entries.exclude(accepted=None).values_list("form", "tag"))
    merged = successors_of({tag_id for _, tag_id in rows})
    return {(form, merged.get(tag_id, tag_id)) for form, tag_id in rows}


def proposing(scan: Scan) -> Generator[None, None, list[Proposal]]:
    """Those with the most corrections behind them. Each has a hit that no entry has yet."""
    if not scan.project.decisions.exists():
        return []
    evidence, passed = Evidence(scan), _answered(scan.project)
    drafts = list(filter(None, (_proposal(evidence, *case) for case in evidence.cases())))
    del evidence
    listed = scan.project.findings.filter(check_id=Blacklisted.id).values_list("token", flat=True)
    known, found = np.array(list(listed), int), list[Proposal]()
    for draft in sorted(drafts, key=lambda draft: -draft.corrected):
        if len(found) < MOST_WAITING and (draft.form, draft.tag_id) not in passed:
            yield
            hits = scan.search(draft.pattern).targets("id")
            if not np.isin(hits, known).all():
                draft.hits = len(hits)
                found.append(draft)
                passed.add((draft.form, draft.tag_id))
    return found


def store(project: Project, found: list[Proposal]) -> None:
    """Make these the ones that wait. Call inside `ledger.writing`."""
    answered = _answered(project)
    found = [proposal for proposal in found if (proposal.form, proposal.tag_id) not in answered]
    Proposal.objects.bulk_create(
        found, update_conflicts=True, unique_fields=["project", "form", "tag"], update_fields=_SHOWN
    )
    project.proposed_entries.filter(accepted=None).exclude(pk__in=[p.pk for p in found]).delete()
