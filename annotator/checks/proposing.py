"""Proposing blacklist entries from corrections that repeat.

The tagger learns from corrections, so most that repeat say little about the words that are left.
An entry is therefore narrowed to the words that are worth a look: by a neighbour, where that sets
the corrected cases apart, and by doubt, unless the tagger was confident each time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.checks.base import Scan
from annotator.checks.blacklist import Blacklisted
from annotator.checks.models import Proposal
from annotator.checks.standing import Standing
from annotator.review.outlook import COUNTED_DOUBT
from corpora.decisions import STANDING, successors_of
from corpora.models import Project, Token
from corpora.search import literal
from corpora.tally import CERTAIN
from taggers.arrays import Bools, Ints, intern
from taggers.tags import parts

REPEATED = 2
# A hit must be so many times as likely to be wrong as the average word below the threshold.
WORTH = 5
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


class _Evidence:
    """What was shown of each token, and what became of it, in columns over a scan's slots."""

    def __init__(self, scan: Scan) -> None:
        self.scan, self.now, project = scan, Standing(scan), scan.project
        self.measure = COUNTED_DOUBT[project.counts]
        self.tags, self.doubts = self.now.tags.copy(), scan.column(self.measure) / CERTAIN
        self.decided, self.corrected = np.zeros((2, len(self.tags)), bool)
        self.wrong_lemmas: dict[int, str] = {}  # Where the tag was right.
        self._read_decisions(project)
        self.confident = self.decided & (self.doubts <= scan.doubtful[1] / CERTAIN)
        self.unseen = (self.tags > 0) & ~self.now.checked & ~self.now.queued
        self.worth = WORTH * self.doubts[self.unseen].sum() / max(1, int(self.unseen.sum()))
        self.share_seen = self.decided.sum() / max(1, int((self.decided | self.unseen).sum()))
        self.words = scan.copy.forms.ranks[scan.column("form")]
        firsts = [[*parts(tag.value), ""][0] for tag in self.now.rows.values()]
        self.classes, numbers = intern(["", *firsts])
        self.class_of = np.zeros(max(self.now.rows, default=0) + 1, int)
        self.class_of[list(self.now.rows)] = numbers[1:]

    def _read_decisions(self, project: Project) -> None:
        """The first on each token. What it holds now is taken to be right."""
        first = project.decisions.filter(STANDING, state_before=Token.State.MACHINE)
        rows = list(first.values_list("token", "tag_before", "lemma_before", "doubt"))
        scan, now = self.scan, self.now
        lemmas, spelt = scan.column("lemma"), scan.copy.lemmas.words
        slots = scan.slots([row[0] for row in rows]).tolist()
        for slot, (_, tag_id, lemma, doubt) in zip(slots, rows, strict=True):
            if slot < 0 or tag_id not in now.rows or not now.checked[slot]:
                continue
            self.tags[slot] = now.rows[tag_id].successor_id or tag_id
            self.decided[slot], self.doubts[slot] = True, doubt / CERTAIN
            if self.tags[slot] != now.tags[slot]:
                self.corrected[slot] = True
            elif now.lemmas_count and lemma and spelt[lemmas[slot]] not in ("", lemma):
                self.corrected[slot], self.wrong_lemmas[slot] = True, lemma

    def form(self, slot: int) -> str:
        return self.scan.copy.forms.words[int(self.scan.column("form")[slot])]

    def cases(self) -> Iterator[tuple[Ints, str]]:
        """The slots of each word and tag that was corrected repeatedly, and the lemma at fault."""
        keys = self.words * len(self.class_of) + self.tags
        order = np.argsort(keys, kind="stable")
        in_order, faults = keys[order], defaultdict(list)
        for slot in np.flatnonzero(self.corrected).tolist():
            faults[int(keys[slot]), self.wrong_lemmas.get(slot, "")].append(slot)
        lemmas, spelt = self.scan.column("lemma"), self.scan.copy.lemmas
        for (key, lemma), corrected in faults.items():
            if len(corrected) >= REPEATED:
                slots = order[slice(*np.searchsorted(in_order, [key, key + 1]))]
                others = slots[~self.corrected[slots]]
                if lemma:
                    same = [n for n in spelt.in_any_case(lemma) if spelt.words[n] == lemma]
                    others = others[np.isin(lemmas[others], same)]
                if self.unseen[others].any():
                    yield np.append(corrected, others), lemma


def _commonest(values: Ints) -> int:
    return int(Counter(values.tolist()).most_common(1)[0][0])


def _neighbours(evidence: _Evidence, slots: Ints, step: int) -> Iterator[_Context]:
    """The kind of tag and the word that most corrected cases have on one side."""
    corrected, beside = evidence.corrected[slots], slots + step
    side, edge, end = ("after", "<s>", "start") if step < 0 else ("before", "</s>", "end")
    classes, words = evidence.class_of[evidence.now.tags[beside]], evidence.words[beside]
    if name := evidence.classes[number := _commonest(classes[corrected])]:
        yield _Context(classes == number, step, f"[part={literal(name)}]", f" {side} {name}")
    fits = words == _commonest(words[corrected])
    if word := evidence.form(beside[fits][0]):
        yield _Context(fits, step, f"{literal(word)}%c", f" {side} “{word}”")
    else:
        yield _Context(fits, step, edge, f" at the {end} of a sentence")


def _context(evidence: _Evidence, slots: Ints) -> _Context:
    """The neighbour that best sets the corrected cases off from the right ones, if any does."""
    corrected = evidence.corrected[slots]
    right = evidence.now.checked[slots] & ~corrected

    def separation(context: _Context) -> float:
        with_it, without = context.fits[corrected], ~context.fits[right]
        return min(with_it.mean(), without.mean()) if with_it.sum() >= REPEATED else 0

    if right.sum() >= REPEATED:
        sides = [*_neighbours(evidence, slots, -1), *_neighbours(evidence, slots, 1)]
        if separation(best := max(sides, key=separation)) >= SEPARATES:
            return best
    return _Context(np.ones(len(slots), bool))


def _least_doubt(evidence: _Evidence, slots: Ints) -> float | None:
    """The doubt from which on these words deserve a look: zero for all, and None for none."""
    corrected, decided = evidence.corrected[slots], evidence.decided[slots]
    confident, gold = evidence.confident[slots], evidence.now.checked[slots] & ~decided
    # People correct what strikes them, and leave no record of the right cases that they read.
    read = (confident | gold).sum() + evidence.share_seen * evidence.unseen[slots].sum()
    wrong = (confident & corrected).sum()
    if wrong >= REPEATED and wrong / (read + 2) >= max(OFTEN, evidence.worth):
        return 0
    too_sure = (corrected.sum() + 1) / (evidence.doubts[slots][decided].sum() + 1)
    return max(round(float(evidence.worth / too_sure), 3), 0.001) if too_sure > 1 else None


def _proposal(evidence: _Evidence, slots: Ints, lemma: str) -> Proposal | None:
    form, tag = evidence.form(slots[0]), evidence.now.rows[evidence.tags[slots[0]]]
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
    better = _commonest((evidence.scan.column("lemma") if lemma else now.tags)[corrected])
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
        confirmed=int(now.checked[slots].sum()) - len(corrected),
    )


def _answered(project: Project) -> set[tuple[str, int]]:
    rows = list(project.proposed_entries.exclude(accepted=None).values_list("form", "tag"))
    merged = successors_of({tag_id for _, tag_id in rows})
    return {(form, merged.get(tag_id, tag_id)) for form, tag_id in rows}


def proposals(scan: Scan) -> list[Proposal]:
    """Those with the most corrections behind them. Each has a hit that no entry has yet."""
    if not scan.project.decisions.exists():
        return []
    evidence, passed = _Evidence(scan), _answered(scan.project)
    drafts = filter(None, (_proposal(evidence, *case) for case in evidence.cases()))
    listed = scan.project.findings.filter(check_id=Blacklisted.id).values_list("token", flat=True)
    known, found = np.array(list(listed), int), list[Proposal]()
    for draft in sorted(drafts, key=lambda draft: -draft.corrected):
        if len(found) < MOST_WAITING and (draft.form, draft.tag_id) not in passed:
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
