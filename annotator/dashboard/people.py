"""How much each person has done, how fast, and how much of it stood."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum

from annotator.accounts.models import User
from annotator.dashboard.work import HOUR, Hours
from annotator.opinions.models import Judgement, Question
from annotator.opinions.slips import is_wrong
from corpora.decisions import successors_in
from corpora.models import Project
from taggers import sampling

State = Question.State
# An interval is about a person's habits, and not only about the decisions made so far.
ENDLESS = 10_000_000


@lru_cache(maxsize=1000)
def _interval(stood: int, tested: int) -> sampling.Rate:
    return sampling.rate(tested - stood, tested, ENDLESS)


@dataclass
class Record:
    """A person's analyses that were compared with another's."""

    tested: int = 0
    stood: int = 0
    unsettled: int = 0

    @property
    def share(self) -> float | None:
        """Unsettled ones have not stood yet. Leaving them out would flatter everyone."""
        return self.stood / self.tested if self.tested else None

    @property
    def low(self) -> float | None:
        return 1 - _interval(self.stood, self.tested).high if self.tested else None

    @property
    def high(self) -> float | None:
        return 1 - _interval(self.stood + self.unsettled, self.tested).low if self.tested else None

    def add(self, stood: bool | None, cases: int = 1) -> None:
        self.tested += cases
        self.stood += cases * bool(stood)
        self.unsettled += cases * (stood is None)


class Person(NamedTuple):
    name: str
    decisions: int
    changed: int
    judgements: int
    per_hour: float | None
    record: Record


def judgements(project: Project) -> QuerySet[Judgement]:
    """Without the rulings on second opinions, which are decisions too."""
    made = Judgement.objects.filter(question__project=project, withdrawn=False)
    return made.exclude(Q(is_ruling=True, question__audit=None))


def records(project: Project) -> dict[int, Record]:
    """By person, over second opinions. A ruling in one's own favour settles nothing."""
    found: dict[int, Record] = defaultdict(Record)
    asked = project.questions.filter(audit=None)
    agreed = asked.filter(state=State.AGREED).values_list("decider", "answer__person")
    for first, second, cases in agreed.annotate(Count("pk")):
        found[first].add(True, cases)
        found[second].add(True, cases)

    today = successors_in(project)
    sides = [
        f"{side}__{name}" for side in ("answer", "ruling") for name in ("person", "tag", "lemma")
    ]
    contested = asked.filter(state__in=[State.DISPUTED, State.RULED])
    for row in contested.values_list("decider", "tag", "lemma", *sides):
        judge, true_tag, true_lemma = row[6:]
        for person, tag, lemma in (row[:3], row[3:6]):
            if tag is not None:  # Else the person could not tell.
                true = today.get(true_tag, true_tag), true_lemma
                wrong = is_wrong(project.counts, (today.get(tag, tag), lemma), true)
                settled = judge is not None and (wrong or judge != person)
                found[person].add(not wrong if settled else None)
    return found


def people_of(project: Project, hours: Hours) -> list[Person]:
    """Everyone whose work stands, former members too, the busiest first."""
    by_person = judgements(project).values_list("person").annotate(Count("pk"), Sum("milliseconds"))
    judged, stood = {row[0]: row[1:] for row in by_person}, records(project)
    working = judged.keys() | set(hours.person.tolist())
    rows = []
    for pk, name in User.objects.filter(pk__in=working).values_list("pk", "username"):
        decisions, changed, singly, time = (int(x[hours.person == pk].sum()) for x in hours[2:])
        opinions, opinion_time = judged.get(pk, (0, 0))
        spent = (time + opinion_time) / 1000 / HOUR
        per_hour = (singly + opinions) / spent if spent else None
        if decisions or opinions:
            rows.append(Person(name, decisions, changed, opinions, per_hour, stood[pk]))
    return sorted(rows, key=lambda person: (-person.decisions - person.judgements, person.name))
