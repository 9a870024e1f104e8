"""What a judged sample shows: error rates, who judged, and where the errors gather."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from django.db.models import F, Q

from annotator.audits.models import STATES, Audit, SampledWord
from annotator.opinions.models import Question
from annotator.opinions.waiting import decided_by
from corpora.database import update_rows
from taggers.sampling import rate

Json = dict[str, Any]
KINDS = {"tag": "Tag", "lemma": "Lemma", "either": "Tag or lemma"}
_VERDICT = ("judged_tag_id", "judged_tag", "judged_lemma", "tag_wrong", "lemma_wrong", "ruled")


def keep_verdicts(audit: Audit) -> None:
    """Copy the outcomes into the sample, with the tags as the frozen files name them."""
    today = {tag.pk: tag.label for tag in audit.project.tags.all()}
    words = {t: (pk, lemma) for t, pk, lemma in audit.sample.values_list("token_id", "pk", "lemma")}
    sides = ("answer__tag", "answer__lemma", "ruling__tag", "ruling__lemma")
    outcomes = audit.questions.values_list("token", "tag_wrong", "lemma_wrong", *sides)
    rows = []
    for token_id, tag_wrong, lemma_wrong, *said in outcomes:
        (pk, stored), ruled = words[token_id], said[2] is not None
        tag_id, lemma = said[2:] if ruled else said[:2]
        label = audit.tag_names.get(str(tag_id), today[tag_id])
        lemma_verdict = None if stored and not lemma else lemma_wrong
        rows.append((tag_id, label, lemma, tag_wrong, lemma_verdict, ruled, pk))
    update_rows(SampledWord, _VERDICT, rows)


def _rates(verdicts: Sequence[tuple[Any, ...]], population: int, has_lemmas: bool) -> Json:
    tags = [tag for tag, _ in verdicts]
    lemmas = [lemma for _, lemma in verdicts if has_lemmas and lemma is not None]
    either = [bool(tag or (has_lemmas and lemma)) for tag, lemma in verdicts]
    return {
        kind: rate(sum(wrong), len(wrong), population)._asdict() if wrong else None
        for kind, wrong in zip(KINDS, (tags, lemmas, either), strict=True)
    }


def _judging(audit: Audit) -> Json:
    questions = audit.questions
    own_answer, own_ruling = decided_by("answer__person"), decided_by("ruling__person")
    own_ruling |= Q(ruling__person=F("answer__person"))
    return {
        "judges": questions.values("answer__person").distinct().count(),
        "rulings": questions.exclude(ruling=None).count(),
        "judgements_of_own_work": questions.filter(own_answer).count(),
        "rulings_on_own_work": questions.filter(own_ruling).count(),
        "rulings_for_the_corpus": questions.filter(
            state=Question.State.RULED, tag_wrong=False, lemma_wrong=False
        ).count(),
        "lemmas_not_judged": audit.sample.filter(lemma_wrong=None).count(),
    }


def of(audit: Audit) -> Json:
    """Those of a sample's words that have one state are a random sample of that state's words."""
    rows = list(audit.sample.values_list("state", "tag_wrong", "lemma_wrong"))
    released = not audit.facts["files"]["without_lemmas"]
    has_lemmas = released and audit.sample.exclude(judged_lemma="").exists()
    rates = {"all": _rates([row[1:] for row in rows], audit.words, has_lemmas)}
    for state, name in STATES.items():
        if words := audit.facts["words"][name]:
            rates[name] = _rates([row[1:] for row in rows if row[0] == state], words, has_lemmas)
    return {"error_rates": rates, "judging": _judging(audit)}


def unfinished(audit: Audit) -> Json:
    """How things stood when an audit was given up, which may be why it was."""
    answered = audit.questions.exclude(answer=None)
    judged = answered.count()
    right = answered.filter(tag_wrong=False, lemma_wrong=False).count()
    return {"unfinished": {"judged": judged, "wrong_or_disputed": judged - right}}


class HotSpot(NamedTuple):
    example: SampledWord
    judged: int
    wrong: int


def hot_spots(
    sample: Sequence[SampledWord],
    key: Callable[[SampledWord], Hashable],
    is_wrong: Callable[[SampledWord], object],
) -> list[HotSpot]:
    """The groups of words that have errors, those with the most in front."""
    groups = defaultdict(list)
    for word in sample:
        groups[key(word)].append(word)
    spots = [HotSpot(g[0], len(g), sum(map(bool, map(is_wrong, g)))) for g in groups.values()]
    return sorted((s for s in spots if s.wrong), key=lambda s: (-s.wrong, s.judged))
