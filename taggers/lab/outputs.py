"""Several taggers' outputs side by side against gold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools
from taggers.lab.corpus import Corpus, sentences_of
from taggers.lab.experiment import Experiment, Setting, members_setting, recipe_of, setting
from taggers.lab.levels import COLUMNS, Levels
from taggers.lab.report import Cell, Kind, Report, Table
from taggers.lab.scoring import LEVEL_COLUMNS, accuracy, mcnemar, right_by_level, verdict
from taggers.lab.splitting import fixed_split
from taggers.lab.trial import attempt_with
from taggers.model_file import ModelError
from taggers.progress import Progress, within
from taggers.sentence import Sentence
from taggers.tags import SEPARATOR, complete, field_parts, fields, masked

OWN = "Tagsift"
# A tagger uses a column's own tagset if this share of its words have a value that the gold has.
_SAME_TAGSET = 0.9
_FOLDS = 5
_CONTEXT, _MOST_DISAGREEMENTS, _WEAKEST_TAGS = 4, 1000, 5


@dataclass(frozen=True)
class Settings:
    helpers: tuple[str, ...] = setting(
        (), Setting("Taggers", "With none chosen, all helpers.", among="helpers")
    )
    members: tuple[str, ...] = members_setting(label="Members of Tagsift’s own tagger")


class _Judged(NamedTuple):
    """What a tagger made of N tested words."""

    name: str
    method: str
    said: list[str]  # in its own tagset
    tags: list[str]  # in the gold's
    covered: Bools  # [N]
    right: Bools  # [3, N]


def _pairs(sentences: Sequence[Sentence], helper: int) -> list[tuple[str, str]]:
    """Each word's tag by the helper and in the gold, or ""."""
    words = (zip(s.helped_by(helper), s.tags, strict=True) for s in sentences)
    return [(said, due or "") for pairs in words for said, due in pairs]


def _field(tag: str, place: int) -> str:
    return "".join(fields(tag)[place : place + 1])


def _respellings(pairs: Counter[tuple[str, str]], width: int) -> dict[int, dict[str, str]]:
    """For each gold field whose tagset the tagger uses, its tags as the gold spells them."""
    found, tags = {}, {said for said, _ in pairs if said}
    for place in range(width):
        gold = {_field(due, place) for _, due in pairs} - {""}
        spelt = {tuple(field_parts(value)): value for value in sorted(gold)}
        # A file's only tag may have been read as another column.
        given = {tag: _field(tag, place) or tag.strip(SEPARATOR) for tag in tags}
        values = {
            tag: value if value in gold else spelt.get(tuple(field_parts(value)), value)
            for tag, value in given.items()
        }
        words = [(values[said], _field(due, place), n) for (said, due), n in pairs.items() if said]
        total = sum(n for _, due, n in words if due)
        known = sum(n for value, due, n in words if due and value in gold)
        agree = sum(n for value, due, n in words if value == due)
        if len(gold) > 1 and known >= _SAME_TAGSET * total and 2 * agree > total:
            found[place] = {tag: value.replace(SEPARATOR, " ") for tag, value in values.items()}
    return found


def _mapped(
    learned: list[tuple[str, str]], tested: list[tuple[str, str]], level: Callable[[str], str]
) -> list[str]:
    """For each tested word, a gold tag of the kind that others with its tag most often had."""
    example = {level(due): due for due in sorted({due for _, due in learned + tested if due})}
    size, tags, before = -(-len(tested) // _FOLDS), [], Counter(learned)
    for start in range(0, len(tested), size):
        counts: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        for (said, due), n in (before + Counter(tested[:start] + tested[start + size :])).items():
            for key in (said, None) if due else ():
                counts[key][level(due)] += n
        best = {said: example[kinds.most_common(1)[0][0]] for said, kinds in counts.items()}
        tags += [best.get(said, best[None]) for said, _ in tested[start : start + size]]
    return tags


def _judge(
    name: str,
    helper: int,
    sides: Sequence[list[Sentence]],
    spellings: Sequence[dict[str, str]],
    levels: Levels,
) -> _Judged:
    """`sides` are what is learned from and tested on. With no `spellings`, tags are mapped."""
    (learned, tested), gold = (_pairs(side, helper) for side in sides), sides[1]
    said = [tag for tag, _ in tested]
    covered = np.array(said, object) != ""
    if spellings:
        tags = [SEPARATOR.join(own.get(tag, "") for own in spellings) for tag in said]
        return _Judged(name, "As they are", said, tags, covered, right_by_level(tags, gold, levels))
    mapped = [_mapped(learned, tested, f) for f in (str, levels.light, levels.part_of_speech)]
    right = np.array([right_by_level(tags, gold, levels)[i] for i, tags in enumerate(mapped)])
    return _Judged(name, "Mapped", said, mapped[0], covered, right)


def _duels(judged: list[_Judged]) -> Table:
    columns: dict[str, Kind] = {"First": "text", "Second": "text", "Words": "number"}
    columns |= {"Only the first right": "number", "Only the second right": "number"}
    rows: list[list[Cell]] = []
    for first, second in combinations(judged, 2):
        a, b = (side.right[0, first.covered & second.covered] for side in (first, second))
        counts = len(a), int((a & ~b).sum()), int((b & ~a).sum())
        if len(a):
            rows.append([first.name, second.name, *counts, mcnemar(a, b)])
    help = "On the full tag of the words that both cover. Below 0.05, p shows a real difference."
    return Table("mcnemar", "McNemar’s test", columns | {"p": "chance"}, rows, help)


def _weakest(judged: list[_Judged], gold: list[Sentence]) -> Table:
    due, rows = [tag or "" for s in gold for tag in s.tags], list[list[Cell]]()
    for tagger in judged:
        words = np.flatnonzero(tagger.covered).tolist()
        given, wanted = Counter(tagger.tags[i] for i in words), Counter(due[i] for i in words)
        wrong = Counter(tagger.tags[i] for i in words if not tagger.right[0, i])
        missed = Counter(due[i] for i in words if not tagger.right[0, i])
        for tag, errors in wrong.most_common(_WEAKEST_TAGS):
            recall = 1 - missed[tag] / wanted[tag] if wanted[tag] else None
            rows.append([tagger.name, tag, errors, 1 - errors / given[tag], recall])
    columns: dict[str, Kind] = {"Tagger": "text", "Tag": "tag", "Given wrongly": "number"}
    columns |= {"Precision": "accuracy", "Recall": "accuracy"}
    return Table("weakest", "The tags that each gives wrongly most often", columns, rows)


def _disagreeing(judged: list[_Judged], gold: list[Sentence]) -> Iterator[list[Cell]]:
    words = ((s, place) for s in gold for place in range(len(s.forms)))
    for i, (s, place) in enumerate(words):
        if len({tagger.tags[i] for tagger in judged if tagger.covered[i]}) > 1:
            before = s.forms[max(place - _CONTEXT, 0) : place]
            after = s.forms[place + 1 :][:_CONTEXT]
            marks = ("✓ " if tagger.right[0, i] else "✗ " for tagger in judged)
            said = [
                m + x.said[i].strip() if x.covered[i] else None
                for m, x in zip(marks, judged, strict=True)
            ]
            yield [" ".join([*before, f"[{s.forms[place]}]", *after]), s.tags[place], *said]


def _report(judged: list[_Judged], gold: list[Sentence], compared: str) -> Report:
    scores = [[accuracy(level[x.covered]) for level in x.right] for x in judged]
    rows: list[list[Cell]] = [
        [x.name, x.method, float(x.covered.mean()), *own]
        for x, own in zip(judged, scores, strict=True)
    ]
    columns: dict[str, Kind] = {"Tagger": "text", "Its tags": "text", "Words covered": "share"}
    help = (
        f"On those of {len(judged[0].said):,} held-out words that each covers{compared}. A tag of "
        "another tagset is mapped to the gold tag that it most often has in other sentences. "
        "A tagger that was trained on this text looks better than it is."
    )
    side_by_side: dict[str, Kind] = {"Word": "text", "Gold": "tag", OWN: "tag"}
    side_by_side |= {f"“{tagger.name}”": "tag" for tagger in judged[1:]}
    words = list(islice(_disagreeing(judged, gold), _MOST_DISAGREEMENTS))
    rival = max(judged[1:], key=lambda x: (accuracy(x.right[0, x.covered]) or 0, x.covered.any()))
    a, b = (tagger.right[0, rival.covered] for tagger in (judged[0], rival))
    parts = [
        Table("taggers", "Accuracy", columns | LEVEL_COLUMNS, rows, help),
        _duels(judged),
        _weakest(judged, gold),
        Table(
            "words", "Where they disagree", side_by_side, words, f"{_MOST_DISAGREEMENTS:,} at most."
        ),
    ]
    return Report(verdict([OWN, rival.name], float(b.mean() - a.mean()), mcnemar(a, b)), parts)


def _columns_compared(given: Iterable[Collection[int]], width: int) -> set[int]:
    """All are compared on the same fields: those that most taggers give in the gold's tagset."""
    offers = [set(places) for places in given if places] or [set(range(width))]
    return max(offers, key=lambda places: (sum(places <= other for other in offers), len(places)))


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    wanted = settings.helpers or corpus.helpers
    if not (names := {k: name for k, name in enumerate(corpus.helpers) if name in wanted}):
        raise ModelError("There is no output to compare. Add a tagger’s output as a helper first.")
    split = fixed_split(corpus)
    sides = [split.learn_from, sentences_of(split.test_on)]
    if not any(any(s.helped_by(helper)) for s in sides[1] for helper in names):
        raise ModelError("No helper covers the gold words that are tested on.")
    recipe, everything = recipe_of(corpus, settings.members), [*chain(*sides)]
    own = attempt_with((), recipe, corpus, sides[0], sides[1], within(progress, 0, 0.9)).tags
    width = len(fields(own[0]))
    spelt = {helper: _respellings(Counter(_pairs(everything, helper)), width) for helper in names}
    places = _columns_compared(spelt.values(), width)
    mask = SEPARATOR.join("x" * (place in places) for place in range(width))
    cut = {x: masked(x, mask) for x in {*own, *(tag for s in everything for tag in s.tags)} if x}
    sides = [[s._replace(tags=[cut.get(x or "") for x in s.tags]) for s in side] for side in sides]
    own, levels = [cut[tag] for tag in own], Levels(complete(cut.values()), corpus.light)
    right = right_by_level(own, sides[1], levels)
    judged = [_Judged(OWN, "Its own, without helpers", own, own, np.ones(len(own), bool), right)]
    for helper, name in names.items():
        progress(0.9 + 0.1 * len(judged) / (len(names) + 1))
        compares = places <= set(spelt[helper])
        spellings = [spelt[helper][p] if p in places else {} for p in range(width * compares)]
        judged.append(_judge(name, helper, sides, spellings, levels))
    alone = [COLUMNS[place] for place in sorted(places) if len(places) < width == len(COLUMNS)]
    return _report(judged, sides[1], f", in {' and '.join(alone)} alone" if alone else "")


OUTPUTS = Experiment(
    "outputs",
    "Compare taggers’ outputs",
    "Outside taggers and helper models side by side against gold, with Tagsift’s own beside them.",
    Settings,
    run,
    needs="helpers",
)
