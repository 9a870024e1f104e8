"""What predictions made under an earlier tagset say under today's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from corpora import candidates
from corpora.models import Tag
from corpora.prediction import Prediction
from corpora.tally import CERTAIN
from taggers.shortlist import MOST_CANDIDATES

# A tag id, a lemma, and the probability of the two if there is one.
Option = tuple[int, str, float | None]
# For each tag that has changed, the tags that its words may have now: one, several or none.
Heirs = Mapping[int, Sequence[int]]
# Stands for a model's tag that the project never had.
UNKNOWN = 0


class History(NamedTuple):
    """What has happened to the tagset since a model was trained, that tag rows do not show."""

    names: Mapping[str, int] = {}  # given to another tag since, with the tag that they meant
    splits: Sequence[tuple[int, Sequence[int]]] = ()  # in order


class Succession:
    def __init__(self, project_id: int, history: History) -> None:
        rows = Tag.objects.filter(project_id=project_id).values_list(
            "value", "id", "successor", "status"
        )
        self.ids = {value: pk for value, pk, _, _ in rows} | dict(history.names)
        self.today = {pk: successor or pk for _, pk, successor, _ in rows}
        self._accepted = {pk for _, pk, _, status in rows if status == Tag.Status.ACCEPTED}
        self._splits = [
            (self.today[tag], [self.today[heir] for heir in heirs]) for tag, heirs in history.splits
        ]

    def _heirs_of(self, tag_id: int) -> list[int]:
        heirs = [self.today.get(tag_id, UNKNOWN)]
        for split, into in self._splits:
            heirs = [new for old in heirs for new in (into if old == split else [old])]
        return [heir for heir in dict.fromkeys(heirs) if heir in self._accepted]

    def heirs(self, tag_ids: Iterable[int]) -> Heirs:
        return {pk: heirs for pk in tag_ids if (heirs := self._heirs_of(pk)) != [pk]}

    def names_today(self, accepted: Mapping[int, str]) -> dict[str, str]:
        """For each name that a tag had, the `accepted` one that it stands for, if only one."""
        heirs = {name: self._heirs_of(pk) for name, pk in self.ids.items()}
        single = {name: ids[0] for name, ids in heirs.items() if len(ids) == 1}
        return {name: accepted[pk] for name, pk in single.items() if pk in accepted}


def _added_up(options: Sequence[Option], heirs: Heirs) -> list[Option]:
    """Merged tags share their probability. How a split tag's is shared out, nobody knows."""
    chances: dict[tuple[int, str], float | None] = {}
    for old, lemma, chance in options:
        new = heirs.get(old, [old])
        for tag_id in new:
            so_far = chances.get((tag_id, lemma), 0.0)
            if chance is None or len(new) > 1:
                chances.setdefault((tag_id, lemma), None)
            elif so_far is not None:
                chances[tag_id, lemma] = so_far + chance
    return [(tag_id, lemma, chance) for (tag_id, lemma), chance in chances.items()]


def _packed(options: Sequence[Option]) -> str:
    return candidates.pack(
        (tag_id, lemma, None if chance is None else min(100, round(100 * chance)))
        for tag_id, lemma, chance in options[:MOST_CANDIDATES]
    )


def _measures(
    options: Sequence[Option], measures: Sequence[int], heirs: Heirs, best: Option
) -> list[int]:
    """The doubts that are left when some of a word's tags have become one."""
    _, tag_doubt, lemma_doubt, _ = measures
    # Only some lemmas of a tag are candidates, so the first tag's own doubt is the better figure.
    by_old: defaultdict[int, float] = defaultdict(float)
    for tag_id, _, chance in options:
        by_old[tag_id] += chance or 0
    by_old[options[0][0]] = 1 - tag_doubt / CERTAIN
    by_new: defaultdict[int, float] = defaultdict(float)
    for old, chance in by_old.items():
        for tag_id in heirs.get(old, [old]):
            by_new[tag_id] += chance
    doubt = max(1, round((1 - (best[2] or 0)) * CERTAIN))
    tag_doubt = round((1 - by_new.pop(best[0])) * CERTAIN)
    rival = min(tag_doubt, round(max(by_new.values(), default=0) * CERTAIN))
    lemma_doubt = lemma_doubt if best[1] == options[0][1] else doubt
    return [doubt, *(min(max(value, 0), doubt) for value in (tag_doubt, lemma_doubt, rival))]


def follow(options: Sequence[Option], measures: Sequence[int], heirs: Heirs) -> Prediction:
    """A word's candidates, best first, and its `tally.MEASURES`, under today's tags."""
    (old, lemma, _), doubt = options[0], measures[0]
    if doubt and options[0][2] is not None:
        options = [(old, lemma, 1 - doubt / CERTAIN), *options[1:]]
    new, now = heirs.get(old, [old]), _added_up(options, heirs)
    if len(new) != 1:  # No tag is surely not the right tag, so the word heads the review queue.
        return Prediction(None, lemma, _packed(now), CERTAIN, CERTAIN, measures[2], CERTAIN)
    whole = [heirs.get(tag_id, [tag_id]) for tag_id in {option[0] for option in options}]
    tags_now = [tag_ids[0] for tag_ids in whole if len(tag_ids) == 1]
    if len(set(tags_now)) < len(tags_now) and now[0][2] is not None:
        now.sort(key=lambda option: -(option[2] or 0))
        measures = _measures(options, measures, heirs, now[0]) if doubt else measures
    return Prediction(now[0][0], now[0][1], _packed(now), *measures)
