"""How well people agree, by the second opinions. Rulings play no part."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from annotator.opinions.models import Question
from corpora.decisions import successors_in
from corpora.models import Project

CAVEAT = (
    "Second opinions are drawn from decided words, which are mostly the hard ones, so agreement on "
    "running text would be higher. Lemmas rarely agree by chance, so their kappa is nearly their "
    "agreement."
)


class Case(NamedTuple):
    """Two people's analyses of one token, by ids."""

    first: int
    second: int
    first_tag: int
    second_tag: int
    first_lemma: str
    second_lemma: str

    def swapped(self) -> "Case":
        a, b, a_tag, b_tag, a_lemma, b_lemma = self
        return Case(b, a, b_tag, a_tag, b_lemma, a_lemma)


class Score(NamedTuple):
    cases: int
    observed: float | None
    kappa: float | None  # Also None if both always gave one and the same answer.


class Agreement(NamedTuple):
    tag: Score
    lemma: Score


class TagAgreement(NamedTuple):
    # Of the cases in which either chose the tag, those in which both did. Kappa is over all cases,
    # of this tag against the rest.
    tag: Score
    lemma: Score
    confused_with: Counter[int]


def _kappa(cases: int, agreed: int, marginal_products: int) -> float | None:
    possible = cases**2 - marginal_products
    return (agreed * cases - marginal_products) / possible if possible else None


def score(answers: Counter[Any]) -> Score:
    """Observed agreement and Cohen's kappa, from how often each pair of answers was given."""
    firsts: Counter[Hashable] = Counter()
    seconds: Counter[Hashable] = Counter()
    for (first, second), count in answers.items():
        firsts[first] += count
        seconds[second] += count
    cases, agreed = answers.total(), sum(answers[answer, answer] for answer in firsts)
    by_chance = sum(count * seconds[answer] for answer, count in firsts.items())
    return Score(cases, agreed / cases if cases else None, _kappa(cases, agreed, by_chance))


def _answered(project: Project) -> QuerySet[Question]:
    return project.questions.filter(
        audit=None,
        state__in=[Question.State.AGREED, Question.State.DISPUTED, Question.State.RULED],
        tag__isnull=False,
        answer__tag__isnull=False,
    )


def on_tags(project: Project) -> Score:
    """As `overall` has it, without reading each case."""
    today = successors_in(project)
    answers: Counter[tuple[int, int]] = Counter()
    for a, b, count in _answered(project).values_list("tag", "answer__tag").annotate(Count("pk")):
        answers[today.get(a, a), today.get(b, b)] += count
    return score(answers)


def cases_of(project: Project) -> list[Case]:
    answered, today = _answered(project), successors_in(project)
    columns = ("decider", "answer__person", "tag", "answer__tag", "lemma", "answer__lemma")
    return [
        Case(a, b, today.get(a_tag, a_tag), today.get(b_tag, b_tag), a_lemma, b_lemma)
        for a, b, a_tag, b_tag, a_lemma, b_lemma in answered.values_list(*columns)
    ]


def _lemmas(cases: Sequence[Case]) -> Score:
    return score(Counter(case[4:] for case in cases if case.first_lemma and case.second_lemma))


def overall(cases: Sequence[Case]) -> Agreement:
    return Agreement(score(Counter(case[2:4] for case in cases)), _lemmas(cases))


def by_pair(cases: Sequence[Case]) -> dict[tuple[int, int], Agreement]:
    """Chance follows each person's own habits, whoever of the two came first."""
    groups = defaultdict(list)
    for case in cases:
        ordered = case if case.first < case.second else case.swapped()
        groups[ordered.first, ordered.second].append(ordered)
    return {pair: overall(group) for pair, group in groups.items()}


def _of_tag(tag: int, chosen: list[Case], total: int) -> TagAgreement:
    rivals = Counter(c.second_tag if c.first_tag == tag else c.first_tag for c in chosen)
    both, firsts = rivals.pop(tag, 0), sum(case.first_tag == tag for case in chosen)
    seconds = len(chosen) - firsts + both
    by_chance = firsts * seconds + (total - firsts) * (total - seconds)
    kappa = _kappa(total, total - len(chosen) + both, by_chance)
    return TagAgreement(Score(len(chosen), both / len(chosen), kappa), _lemmas(chosen), rivals)


def by_tag(cases: Sequence[Case]) -> dict[int, TagAgreement]:
    groups = defaultdict(list)
    for case in cases:
        for tag in {case.first_tag, case.second_tag}:
            groups[tag].append(case)
    return {tag: _of_tag(tag, group, len(cases)) for tag, group in groups.items()}
