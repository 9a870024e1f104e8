"""Learning correction rules from the model's errors, and offering those that would pay."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import islice

import numpy as np
from django.utils.text import get_text_list

from annotator.crossing.tasks import ask
from annotator.jobs.actions import active_jobs, last_job, request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.rules import actions
from annotator.rules.models import LONGEST, Offer, Rule
from annotator.rules.rewriting import swaps
from annotator.rules.scoring import Evidence
from corpora import ledger
from corpora.models import Project
from corpora.refusal import Refused
from corpora.search import QueryError, literal
from taggers.arrays import Bools
from taggers.brill.corrections import Clue, Correction, find_corrections, pays
from taggers.progress import Progress, within
from taggers.sentence import Sentence
from taggers.tags import label, parts

# Each is scored on the whole text. The next best come up once these are answered.
MOST_TRIED = 30
_ATTRIBUTES = {"word": "lc", "lemma": "lemma", "class": "part", "part": "part"}


def _test(column: str, value: str) -> str:
    match column:
        case "tag":
            return f"tag={literal(label(value))}"
        case "ending":
            return f'lc=".+{literal(value)[1:]}'
        case "capital":
            return r'word="\p{Lu}.*"'
    return f"{_ATTRIBUTES[column]}={literal(value)}"


def _neighbour(clue: Clue) -> str:
    column, first, last = clue.condition
    if clue.value is None:
        return "<s>" if first < 0 else "</s>"
    pieces = [f"[{_test(column, clue.value)}]", *[f"[]{{0,{last - first}}}"] * (first < last)]
    return " ".join(pieces if first < 0 else pieces[::-1])


def pattern(correction: Correction, barred: Sequence[str] = ()) -> str:
    """In the search language. No template leaves a gap between its clues."""
    clues = sorted(correction.clues, key=lambda clue: clue.condition.first)
    own = [_test(x.condition.column, x.value or "") for x in clues if not x.condition.first]
    own += [_test("part", part) for part in correction.taken] or [_test("tag", correction.source)]
    own += [f"part!={literal(part)}" for part in barred]
    before = [_neighbour(clue) for clue in clues if clue.condition.first < 0]
    after = [_neighbour(clue) for clue in clues if clue.condition.first > 0]
    return " ".join([*before, f"@[{' & '.join(own)}]", *after])


def _barred(correction: Correction, tagset: Iterable[str], met: Iterable[str | None]) -> list[str]:
    """Few parts that mark those of the tags `met` which a rule would swap, but not the learner.

    A rule takes the nearest tag, as NNS for NN with a new number. The learner swaps exactly.
    """
    taken, given = set(correction.taken), set(correction.given)
    moves = swaps(" ".join(correction.taken), " ".join(correction.given), tagset)
    has = {tag: parts(tag) for tag in moves}
    exact = {tag for tag in moves if set(has[tag]) - taken | given == set(parts(moves[tag]))}
    needed = {part for tag in exact for part in has[tag]} | taken
    others, barred = [tag for tag in met if tag in moves and tag not in exact], []
    while marks := Counter(part for tag in others for part in has[tag] if part not in needed):
        barred.append(marks.most_common(1)[0][0])
        others = [tag for tag in others if barred[-1] not in has[tag]]
    return barred


def _open_slots(evidence: Evidence) -> Bools:
    """Those to learn from: not the errors that a rule, or an answered offer, is about already."""
    project, slots = evidence.project, evidence.fair.copy()
    answered = project.offered_rules.filter(answered=True)
    for rule in (*project.rules.all(), *(offer.as_rule() for offer in answered)):
        with suppress(QueryError):
            score = evidence.score(rule)
            slots[score.changes.slots[score.fixed]] = False
    return slots


def _sentences(evidence: Evidence) -> tuple[list[Sentence], list[Sentence]]:
    """With the answers that may be learned from, and the same with what a machine said."""
    text, tag_of, checked, said = evidence.blind, evidence.accepted.get, [], []
    answers = evidence.stored.tags * _open_slots(evidence)
    ends = np.flatnonzero(text.ids == 0)
    starts = np.append(0, ends[:-1] + 1)
    for number in np.unique(np.searchsorted(ends, np.flatnonzero(answers))).tolist():
        slots = slice(starts[number], ends[number])
        forms = [text.spellings.words[form] for form in text.forms[slots].tolist()]
        lemmas = [text.lemma_spellings.words[lemma] for lemma in text.lemmas[slots].tolist()]
        checked.append(Sentence(forms, list(map(tag_of, answers[slots].tolist())), lemmas))
        said.append(Sentence(forms, list(map(tag_of, text.tags[slots].tolist())), lemmas))
    return checked, said


def _pays_as_a_rule(evidence: Evidence, offer: Offer) -> bool:
    """By the score that the rule's own page would show, which it notes on the offer."""
    rule = offer.as_rule()
    score = evidence.score(rule)
    _, offer.fixed, offer.broken = score.total
    if not (score.is_clear and pays(offer.fixed, offer.broken)):
        return False
    # A rule that was tried only on doubtful words may break many that the model is sure of.
    slots = evidence.preview(rule).slots
    offer.changes = evidence.count(slots)
    fixed, broken = score.expected(evidence.drafted.doubts[slots])
    return fixed >= broken


def _versions(evidence: Evidence, each: Correction) -> Iterator[Offer]:
    """The plainest first."""
    tag_ids = {value: pk for pk, value in evidence.accepted.items()}
    offer = Offer(project=evidence.project, pattern=pattern(each), wording=each.wording)
    offer.old, offer.new = " ".join(each.taken), " ".join(each.given)
    offer.tag_id = None if each.taken else tag_ids[each.target]
    offer.unseen_fixed, offer.unseen_broken = each.unseen_record
    if max(len(offer.old), len(offer.new)) > LONGEST:
        return
    yield offer
    texts = evidence.blind, evidence.drafted
    met = np.concatenate([text.tags[text.targets(offer.pattern)] for text in texts]).tolist()
    if each.taken and (barred := _barred(each, tag_ids, map(evidence.accepted.get, met))):
        narrow = copy(offer)
        narrow.pattern = pattern(each, barred)
        narrow.wording += f" Tags with {get_text_list([*barred])} stay as they are."
        yield narrow


def find(project: Project, progress: Progress) -> Iterator[Offer]:
    """Unsaved offers, best first."""
    evidence = Evidence(project)
    found = find_corrections(*_sentences(evidence), within(progress, 0, 0.8))
    for done, each in enumerate([each for each in found if each.holds][:MOST_TRIED]):
        progress(0.8 + 0.2 * done / MOST_TRIED)
        with suppress(QueryError):
            paying = (x for x in _versions(evidence, each) if _pays_as_a_rule(evidence, x))
            yield from islice(paying, 1)


def learn(run: Run) -> None:
    project, offers = run.project, run.project.offered_rules
    changes = project.tag_changes.count()
    found = list(find(project, run.report))
    with run.step(1):
        if project.tag_changes.count() != changes:
            return  # Cross-validation is due, and this job follows it.
        kept = []
        for offer in found:
            # One that is offered again keeps its id, so that an open page's buttons still work.
            same = offers.filter(**offer.rewrite).first()
            if not (same and same.answered):
                offer.id = same.pk if same else None
                offer.save()
                kept.append(offer.pk)
        offers.filter(answered=False).exclude(pk__in=kept).delete()


def learn_now(project: Project) -> None:
    ask(project)
    request_job(project.pk, Job.Kind.RULES)


def learn_if_due(project: Project) -> None:
    """After each cross-validation, once the project has nothing else to do."""
    crossed = project.jobs.filter(kind=Job.Kind.CROSS, state=Job.State.DONE).order_by("pk").last()
    if crossed is None or active_jobs(project).exists():
        return
    last = last_job(project, Job.Kind.RULES)
    began = last and (last.started or last.finished)
    if not (began and crossed.finished and began >= crossed.finished):
        request_job(project.pk, Job.Kind.RULES)


def answer(project: Project, offer_id: int, *, accept: bool) -> Rule | None:
    """An accepted offer becomes a rule that is off. Raises Refused if it is no longer open."""
    with ledger.writing(project.pk):
        offer = project.offered_rules.filter(pk=offer_id, answered=False).first()
        if offer is None:
            raise Refused("That rule has been answered already, or is no longer offered.")
        offer.answered = True
        offer.save(update_fields=["answered"])
        if not accept:
            return None
        actions.save(rule := offer.as_rule(), on=False)
        return rule
