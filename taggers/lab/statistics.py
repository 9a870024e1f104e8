"""The experiment that counts words and tags. It reads a text of any size in pieces."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints, intern, sum_pairs
from taggers.lab.corpus import NO_GENRE, Census, Corpus, sentences_of, words_in
from taggers.lab.experiment import Experiment, Setting, setting
from taggers.lab.levels import Levels
from taggers.lab.report import Cell, Kind, Plot, Report, Table
from taggers.model_file import ModelError
from taggers.progress import Progress, within
from taggers.tags import complete
from taggers.tagset import is_known

_LISTED = 200
_MOST_DOCUMENTS = 5000
_MOST_PLOTTED = 600
_TAGS_SHOWN = 4
# Counts are added up whenever this many pieces wait, which bounds the memory.
_PIECES_A_SUM = 32
_TEXTS = {"checked": "The checked words", "all": "All words, as they are tagged now"}
_LEVELS = {"full": "Full tags", "light": "Light tags", "pos": "Parts of speech"}


@dataclass(frozen=True)
class Settings:
    text: str = setting("checked", Setting("Count", choices=_TEXTS))
    level: str = setting("full", Setting("As tags", choices=_LEVELS))


class Counts(NamedTuple):
    """For P pairs of a word and a tag, by word and commonest first, and for D documents."""

    words: Ints  # [P]
    tags: Ints  # [P] 0 for none
    counts: Ints  # [P]
    sizes: Ints  # [D]
    unknown: Ints  # [D] tokens whose word is in no other document


def census_of(corpus: Corpus, everything: bool) -> Census:
    if corpus.census:
        return corpus.census(everything)
    documents = [*corpus.checked, *corpus.test, *(corpus.untagged if everything else ())]
    sentences = sentences_of(documents)
    forms, words = intern(form for s in sentences for form in s.forms)
    tags, labels = intern(tag if tag and is_known(tag) else "" for s in sentences for tag in s.tags)
    owners = np.repeat(np.arange(len(documents)), [words_in([d]) for d in documents])
    kept = np.array([everything or bool(tag) for tag in tags], bool)[labels]
    return Census(documents, forms, tags, lambda: [(owners[kept], words[kept], labels[kept])])


def _tag_names(corpus: Corpus, census: Census, level: str) -> list[str]:
    """What each of the census's tags counts as. A partial tag is no further tag of its word."""
    whole = set(complete(filter(None, census.tags)))
    levels = Levels(whole, corpus.light)
    if level == "pos":
        classes = set(map(levels.part_of_speech, whole))
        return [c if (c := levels.part_of_speech(t)) in classes else "" for t in census.tags]
    name = levels.light if level == "light" else levels.brief
    return [name(tag) if tag in whole else "" for tag in census.tags]


def _added(pieces: list[tuple[Ints, Ints, Ints]]) -> tuple[Ints, Ints, Ints]:
    words, tags, counts = sum_pairs(*map(np.concatenate, zip(*pieces, strict=True)))
    return words, tags, counts.astype(np.int64)


def _count(census: Census, word_of: Ints, tag_of: Ints, progress: Progress) -> Counts:
    count = len(census.documents)
    first, last = np.full(len(word_of), count), np.full(len(word_of), -1)
    sizes, pieces = np.zeros(count, np.int64), [(word_of[:0],) * 3]
    for documents, forms, tags in census.blocks():
        progress(float(documents.max(initial=0)) / max(count, 1))
        words = word_of[forms]
        np.minimum.at(first, words, documents)
        np.maximum.at(last, words, documents)
        sizes += np.bincount(documents, minlength=count)
        pieces.append(_added([(words, tag_of[tags], np.ones_like(words))]))
        pieces = [_added(pieces)] if len(pieces) > _PIECES_A_SUM else pieces
    words, tags, counts = _added(pieces)
    alone = (first == last)[words]
    unknown = np.bincount(first[words[alone]], counts[alone], count).astype(np.int64)
    return Counts(words, tags, counts, sizes, unknown)


def _most_frequent(what: str, names: list[str], counts: Ints) -> Table:
    order = np.argsort(-counts, kind="stable")[: min(_LISTED, np.count_nonzero(counts))]
    shares = counts[order] / max(counts.sum(), 1)
    figures = zip(counts[order].tolist(), shares.tolist(), shares.cumsum().tolist(), strict=True)
    rows = [[names[n], *row] for n, row in zip(order.tolist(), figures, strict=True)]
    columns: dict[str, Kind] = {what.title(): "tag" if what == "tag" else "text"}
    columns |= {"Tokens": "number", "Share": "share", "So far": "share"}
    return Table(f"{what}s", f"The most frequent {what}s", columns, rows)


def _tags_per_token(ambiguity: Ints, tokens: Ints) -> Table:
    """For W words: how many tags each has, and how many tagged tokens."""
    by_count, types = np.bincount(ambiguity, tokens), np.bincount(ambiguity)
    rows: list[list[Cell]] = [
        [n, int(by_count[n]), float(by_count[n] / tokens.sum()), int(types[n])]
        for n in np.flatnonzero(by_count).tolist()
    ]
    columns: dict[str, Kind] = {"Tags": "number", "Tokens": "number", "Share": "share"}
    help = "A token has as many tags as its word has anywhere in this text."
    return Table("ambiguity", "Tags per token", columns | {"Words": "number"}, rows, help)


def _most_ambiguous(counts: Counts, words: list[str], tags: list[str], ambiguity: Ints) -> Table:
    frequency, rows = np.bincount(counts.words, counts.counts), list[list[Cell]]()
    order = np.lexsort((-frequency, -ambiguity))[: min(_LISTED, np.count_nonzero(ambiguity > 1))]
    for word in order.tolist():
        own = slice(*np.searchsorted(counts.words, [word, word + 1]))
        pairs = zip(counts.tags[own].tolist(), counts.counts[own].tolist(), strict=True)
        shown = [f"{tags[tag]} ({count:,})" for tag, count in pairs if tag]
        commonest = "; ".join(shown[:_TAGS_SHOWN] + ["…"] * (len(shown) > _TAGS_SHOWN))
        rows.append([words[word], len(shown), int(frequency[word]), commonest])
    columns: dict[str, Kind] = {"Word": "text", "Tags": "number", "Tokens": "number"}
    return Table("ambiguous", "The most ambiguous words", columns | {"Its tags": "tag"}, rows)


def _unknown(census: Census, counts: Counts) -> list[Table | Plot]:
    shares = counts.unknown / np.maximum(counts.sizes, 1)
    order = [n for n in np.argsort(-shares, kind="stable").tolist() if counts.sizes[n]]
    if len(order) < 2:
        return []
    series: dict[str, list[tuple[float, float]]] = {}
    for n in order[:: len(order) // (_MOST_PLOTTED + 1) + 1]:
        point = int(counts.sizes[n]), float(shares[n])
        series.setdefault(census.documents[n].genre or NO_GENRE, []).append(point)
    help = "A word is unknown if no other document has it."
    title, sampled = "Unknown words by document", len(order) > _MOST_PLOTTED
    note = f"{help} Each mark is a document{', of an even sample' if sampled else ''}."
    plot = Plot("spread", title, "Tokens", dict(series), True, False, "Unknown words", note)
    columns: dict[str, Kind] = {"Document": "text", "Genre": "text", "Tokens": "number"}
    columns |= {"Unknown": "number", "Share": "share"}
    rows: list[list[Cell]] = [
        [*census.documents[n][:2], int(counts.sizes[n]), int(counts.unknown[n]), float(shares[n])]
        for n in order[:_MOST_DOCUMENTS]
    ]
    return [plot, Table("documents", "The documents with most unknown words", columns, rows, help)]


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    census = census_of(corpus, settings.text == "all")
    words, word_of = intern(form.lower() for form in census.forms)
    tags, tag_of = intern(["", *_tag_names(corpus, census, settings.level)])
    counts = _count(census, word_of, tag_of[1:], within(progress, 0, 0.9))
    if not len(counts.words):
        raise ModelError(f"There are no {'checked ' * (settings.text != 'all')}words to count.")
    tagged = counts.counts * (counts.tags > 0)
    frequency, tokens, ambiguity = (
        np.bincount(counts.words, x).astype(np.int64) for x in (counts.counts, tagged, tagged > 0)
    )
    by_tag = np.bincount(counts.tags, tagged).astype(np.int64)
    mean = float(ambiguity @ tokens / tokens.sum()) if tokens.any() else None
    ambiguous = float(tokens[ambiguity > 1].sum() / tokens.sum()) if tokens.any() else None
    sizes = [frequency.sum(), *map(np.count_nonzero, (frequency, by_tag, counts.sizes))]
    summary = "{:,} tokens of {:,} different words, with {:,} tags.".format(*sizes)
    if mean:
        summary += f" A token has {mean:.2f} tags on average, and {ambiguous:.1%} have several."
    columns: dict[str, Kind] = dict.fromkeys(["Tokens", "Words", "Tags", "Documents"], "number")
    columns |= {"Tags per token": "decimal", "With several": "share", "Untagged": "number"}
    row: list[Cell] = [*map(int, sizes), mean, ambiguous, int(frequency.sum() - tokens.sum())]
    help = "Upper and lower case count as one. A token whose tag is only partly known is untagged."
    tables = [
        Table("size", "The text", columns, [row], help),
        _most_frequent("word", words, frequency),
        _most_frequent("tag", tags, by_tag),
        _tags_per_token(ambiguity, tokens),
        _most_ambiguous(counts, words, tags, ambiguity),
    ]
    return Report(summary, [*(table for table in tables if table.rows), *_unknown(census, counts)])


STATISTICS = Experiment(
    "statistics",
    "Corpus statistics",
    "The most frequent words and tags, tags per token, the most ambiguous words, and unknown "
    "words by document. Trains nothing.",
    Settings,
    run,
    reads_sentences=False,
)
