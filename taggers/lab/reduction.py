"""How far a tagset can be merged without losing any word's own tag, and what that costs."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np

from taggers.analyser import Analyser
from taggers.arrays import Ints, distinct, expand, intern
from taggers.lab.corpus import Corpus, changed, sentences_of
from taggers.lab.experiment import Experiment, Setting, setting
from taggers.lab.report import Cell, Kind, Plot, Report, Table
from taggers.lab.scoring import accuracy
from taggers.lab.splitting import fixed_split
from taggers.lab.trial import school_for
from taggers.markov.direct import clues_for
from taggers.markov.reduction import Merge, find_merges, groups_after, rivals
from taggers.markov.tagger import MOST_LOST, Markov
from taggers.markov.tally import gap
from taggers.markov.transitions import Transitions
from taggers.model_file import ModelError
from taggers.progress import Progress, within
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.tags import SEPARATOR, fields
from taggers.tagset import is_known
from taggers.text import Text

_COLUMNS = {"upos": "UPOS", "xpos": "XPOS", "feats": "FEATS"}
# Trying a step takes time for each test word and each trigram. This many take about half a minute.
_MOST_WORK = 30_000_000
_WORDS = ("All words", "Known words", "Unknown words")
_FIGURES: dict[str, Kind] = {
    **dict.fromkeys(("Merges", "Groups"), "number"),
    **dict.fromkeys(_WORDS, "accuracy"),
    **dict.fromkeys(("Contradictions", "Trigrams seen", "Transition parameters"), "number"),
}
_HELP = (
    "A contradiction is a test word with a tag that is new to it, in the same group as one that it "
    "had in training. Once such a word is checked, the next model keeps the two tags apart. "
    "There is a transition parameter for each possible trigram of groups."
)


@dataclass(frozen=True)
class Settings:
    tag_column: str = setting(
        "", Setting("Tags", "One column, or all together.", _COLUMNS, blank="The full tag")
    )


class _Test:
    """The HMM's candidates for N test words. Merging changes only how context weighs them."""

    def __init__(self, analyser: Analyser, sentences: Sequence[Sentence]) -> None:
        member, tags = cast(Markov, analyser.members[0]), analyser.tagset.tags
        self.tally, self._text = member.tally, Text.of(sentences)
        (options, attested, _), chances = member.guesser.choose(clues_for(analyser, self._text))
        words = self._text.words
        self._options, self._chances = options.at(words), chances[words]
        self._known = attested[words] > 0
        due, self._due = intern(tag or "" for sentence in sentences for tag in sentence.tags)
        self._fits = analyser.tagset.allowed_by(due)
        numbers = {tag: number for number, tag in enumerate(tags)}
        gold = np.array([numbers.get(tag, -1) for tag in due])[self._due]
        # Known words with a tag that is new to them, each beside the tags that they were seen with.
        owners, ranks = expand(0 * words, attested[words])
        seen = self._options.candidates[owners, ranks]
        new = (gold[owners] >= 0) & ~np.isin(owners, owners[seen == gold[owners]])
        self._surprises = owners[new], gold[owners[new]], seen[new]
        self.work = len(words) + len(self.tally.trigrams.counts)

    def figures(self, groups: Ints) -> list[Cell]:
        """The accuracies, the words that contradict a merge, and the distinct trigrams."""
        transitions = Transitions(self.tally, "tnt", groups)
        ranks = transitions.believe(self._text, self._options, self._chances).argmax(axis=1)
        right = self._fits[self._due, self._options.candidates[np.arange(len(ranks)), ranks]]
        words, gold, seen = self._surprises
        contradictions = len(distinct(words[groups[gold] == groups[seen]]))
        marks, size = self.tally.trigrams.triples, len(groups) + 1
        grouped = np.append(groups, size - 1)[marks[:, marks.max(axis=0) < gap(size - 1)] >> 1]
        trigrams = len(distinct(np.ravel_multi_index(tuple(grouped), (size,) * 3)))
        shares = [accuracy(x) for x in (right, right[self._known], right[~self._known])]
        return [*shares, contradictions, trigrams]


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    if settings.tag_column:
        corpus = _one_column(corpus, settings.tag_column)
    split = fixed_split(corpus)
    school = school_for(Recipe(("hmm",), serial=False), corpus, split.learn_from)
    analyser = school.analyser([], within(progress, 0, 0.2))
    test, tags = _Test(analyser, sentences_of(split.test_on)), analyser.tagset.tags
    apart = rivals(test.tally, tags, corpus.word_list)
    merges = find_merges(test.tally, apart, within(progress, 0.2, 0.3))
    used = sum(merge.lost <= MOST_LOST for merge in merges)
    stride = len(merges) * test.work // _MOST_WORK + 1
    rows: dict[int, list[Cell]] = {}
    for step in sorted({*range(0, len(merges), stride), used, len(merges)}):
        progress(0.3 + 0.7 * step / (len(merges) + 1))
        figures, left = test.figures(groups_after(merges[:step], len(tags))), len(tags) - step
        rows[step] = [step, left, *figures, left**3]
    marked = {"All tags": 0, "As the member “HMM (reduced tagset)”": used, "Fewest": len(merges)}
    overview: list[list[Cell]] = [[name, *rows[step]] for name, step in marked.items()]
    parts: list[Table | Plot] = [
        _plot(list(rows.values()), stride),
        Table("overview", "Before and after", {"Tagset": "text", **_FIGURES}, overview, _HELP),
        _merges_table(merges, tags),
        Table("steps", "Accuracy at each step", _FIGURES, list(rows.values())),
    ]
    return Report(_summary(rows[0], rows[used], rows[len(merges)]), parts)


def _one_column(corpus: Corpus, column: str) -> Corpus:
    place = list(_COLUMNS).index(column)

    @cache
    def kept(tag: str) -> str:
        return SEPARATOR.join(x if i == place else "" for i, x in enumerate(fields(tag)))

    def narrowed(sentence: Sentence) -> Sentence:
        tags = [kept(tag) if tag and is_known(kept(tag)) else None for tag in sentence.tags]
        return sentence._replace(tags=tags)

    checked, word_list = changed(corpus.checked, narrowed), copy.copy(corpus.word_list)
    if not any(any(sentence.tags) for sentence in sentences_of(checked)):
        raise ModelError(f"No checked word has a tag in the column {_COLUMNS[column]}.")
    if word_list:
        word_list.tags = list(map(kept, word_list.tags))
    return corpus._replace(
        checked=checked, test=changed(corpus.test, narrowed), word_list=word_list
    )


def _plot(rows: list[list[Cell]], stride: int) -> Plot:
    series: dict[str, Sequence[tuple[float, float]]] = {
        name: [(cast(int, row[0]), cast(float, row[place])) for row in rows]
        for place, name in enumerate(_WORDS, 2)
        if rows[0][place] is not None
    }
    help = "Accuracy is that of the original tags, recovered from each word and its group."
    if stride > 1:
        help += f" To save time, only one step in {stride} was tried."
    return Plot("accuracy", "Accuracy as tags are merged", "Merges", series, help=help)


def _merges_table(merges: list[Merge], tags: list[str]) -> Table:
    names, rows = list(tags), list[list[Cell]]()
    for step, (kept, added, lost) in enumerate(merges, 1):
        rows.append([step, names[kept], names[added], lost])
        names[kept] = f"[{step}]"
    columns: dict[str, Kind] = {"Step": "number", "First": "tag", "Second": "tag"}
    help = (
        "[n] is the group that step n made. The last column is the share of what neighbouring "
        "tags say about each other that is gone by then."
    )
    return Table("merges", "Merges", columns | {"Context lost": "share"}, rows, help)


def _summary(first: list[Cell], used: list[Cell], last: list[Cell]) -> str:
    if first is last:
        return "No tags can be merged: for any two of them, some word has both."
    return (
        f"The {first[1]:,} tags can be merged into {last[1]:,} groups, and every training word’s "
        f"own tag still follows from its group. The HMM gets {first[2]:.2%} right with all tags, "
        f"{used[2]:.2%} with {used[1]:,} groups and {last[2]:.2%} with {last[1]:,}."
    )


REDUCTION = Experiment(
    "reduction",
    "Tagset reduction",
    "Merges tags that no word confuses, step by step, and shows how well an HMM then finds the "
    "original tags.",
    Settings,
    run,
)
