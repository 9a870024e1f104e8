"""Tables of what a tagger took for what: by part of speech, by tag and by feature."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from taggers.arrays import Ints, intern
from taggers.confusion import by_label
from taggers.lab.levels import Levels, features
from taggers.lab.report import Cell, Kind, Table

# Words by their given and their right value.
Pairs = Counter[tuple[str, str]]
ABSENT, OTHERS = "(none)", "(others)"
# A matrix with more rows cannot be read.
_MOST_ROWS = 24
_FEATURE_MATRICES = 5
_COMMONEST = 200


def _at(level: Callable[[str], str], pairs: Pairs) -> Pairs:
    found = Pairs()
    for (given, due), count in pairs.items():
        found[level(given), level(due)] += count
    return found


def _errors(pairs: Pairs) -> int:
    return sum(count for (given, due), count in pairs.items() if given != due)


def _matrix(name: str, title: str, pairs: Pairs, help: str = "") -> Table:
    sizes = Counter[str]()
    for pair, count in pairs.items():
        sizes.update(dict.fromkeys(pair, count))
    values = sorted(value for value, _ in sizes.most_common(_MOST_ROWS))
    if len(values) < len(sizes):
        pairs = _at(lambda value: value if value in values else OTHERS, pairs)
        values.append(OTHERS)
    columns: dict[str, Kind] = {"Right ↓ given →": "tag"}
    columns |= dict.fromkeys(values, "number")
    rows: list[list[Cell]] = [[due, *(pairs[given, due] for given in values)] for due in values]
    return Table(name, title, columns, rows, help, matrix=True)


def _scores(name: str, title: str, what: str, pairs: Pairs) -> Table:
    values, numbers = intern(value for pair in pairs for value in pair)
    given, due = np.repeat(numbers.reshape(-1, 2), list(pairs.values()), axis=0).T
    columns: dict[str, Kind] = {what: "tag", "Given": "number", "Errors": "number"}
    columns |= {"Precision": "accuracy", "Recall": "accuracy", "Share of errors": "share"}
    rows = [score[1:] for score in by_label(given, due, values.__getitem__)]
    help = "Precision: how often it is right where it is given. Recall: how often it is found."
    return Table(name, title, columns | {"Should have been": "tag"}, rows, help)


def _commonest(
    pairs: Pairs, examples: dict[tuple[str, str], Counter[str]], levels: Levels
) -> Table:
    columns: dict[str, Kind] = {"Right": "tag", "Given": "tag", "Words": "number"}
    columns |= {"Share of errors": "share", "Such as": "text"}
    wrong, errors = [x for x in pairs.most_common() if x[0] in examples], _errors(pairs)
    rows: list[list[Cell]] = [
        [*map(levels.brief, (due, given)), count, count / errors, _first(examples[given, due])]
        for (given, due), count in wrong[:_COMMONEST]
    ]
    return Table("confusions", "The commonest confusions of tags", columns, rows)


def _first(forms: Counter[str]) -> str:
    return "  ·  ".join(form for form, _ in forms.most_common(3))


def _values(tag: str) -> dict[str, str]:
    """By a feature's key, or else by the first part of its field and its place there."""
    values, head = {}, ""
    for feature in features(tag):
        if feature.place == 1:
            head = values[""] = feature.value
        else:
            values[feature.key or f"{head} #{feature.place}"] = feature.value
    return values


def _by_feature(pairs: Pairs, levels: Levels) -> dict[str, Pairs]:
    """Among words with the right part of speech. The feature with most errors comes first."""
    found: defaultdict[str, Pairs] = defaultdict(Pairs)
    for (given, due), count in pairs.items():
        ours, theirs = _values(given), _values(due)
        same_head = ours.pop("", "") == theirs.pop("", "")
        if same_head and levels.part_of_speech(given) == levels.part_of_speech(due):
            for name in ours | theirs:
                found[name][ours.get(name, ABSENT), theirs.get(name, ABSENT)] += count
    return dict(sorted(found.items(), key=lambda item: (-_errors(item[1]), item[0])))


def _feature_tables(by_feature: dict[str, Pairs]) -> list[Table]:
    columns: dict[str, Kind] = {"Feature": "tag", "Words": "number", "Errors": "number"}
    rows: list[list[Cell]] = [
        [name, pairs.total(), _errors(pairs), 1 - _errors(pairs) / pairs.total()]
        for name, pairs in by_feature.items()
    ]
    help = (
        "Of the words whose part of speech is right. N #3 is the third part, or the third letter, "
        "of the tags that start with N."
    )
    worst = [item for item in by_feature.items() if _errors(item[1])][:_FEATURE_MATRICES]
    matrices = [
        _matrix(f"feature-{rank}", f"Confusions of {name}", pairs)
        for rank, (name, pairs) in enumerate(worst, 1)
    ]
    table = Table("features", "Features", columns | {"Right": "accuracy"}, rows, help)
    return [table, *matrices] if matrices else []


def confusions(
    distinct: Sequence[tuple[str, str]], places: Ints, forms: Sequence[str], levels: Levels
) -> list[Table]:
    """For N words with their `forms`, and the pairs of tags as `scoring.paired` gives them."""
    pairs, examples = Pairs(), defaultdict[tuple[str, str], Counter[str]](Counter)
    for pair, form in zip(map(distinct.__getitem__, places.tolist()), forms, strict=True):
        pairs[pair] += 1
        if pair[0] != pair[1]:
            examples[pair][form] += 1
    classes = _at(levels.part_of_speech, pairs)
    help = "Each row is what the words are, and each column what the tagger took them for."
    tables = [
        _matrix("matrix", "Confusions of parts of speech", classes, help),
        _scores("classes", "Parts of speech", "Part of speech", classes),
        _commonest(pairs, examples, levels),
    ]
    if len(classes) < len(pairs):
        tables.append(_scores("tags", "Tags", "Tag", _at(levels.brief, pairs)))
    return [table for table in tables + _feature_tables(_by_feature(pairs, levels)) if table.rows]
