"""What machine-tagged text adds, for each mix of genres (Forsbom, "Size is not Everything")."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools
from taggers.combining import best_tags, combined
from taggers.combining.advice import advised
from taggers.lab.corpus import NO_GENRE, Corpus, Document, sentences_of, words_in
from taggers.lab.experiment import (
    Experiment,
    Setting,
    combination_setting,
    members_setting,
    recipe_of,
    setting,
)
from taggers.lab.report import Cell, Kind, Plot, Report, Table
from taggers.lab.scoring import (
    LEVEL_COLUMNS,
    SIGNIFICANT,
    accuracy,
    levels_of,
    mcnemar,
    right_by_level,
)
from taggers.lab.splitting import fixed_split
from taggers.lab.trial import mixed, school_for
from taggers.model_file import ModelError
from taggers.progress import Progress, steps
from taggers.recipe import LEAST_AMOUNT, Recipe
from taggers.self_training import train_pupil
from taggers.sentence import Sentence, word_count
from taggers.text import Text
from taggers.usage import MOST_WORDS

# Each costs a training.
_MOST_GENRES = 6
BASELINE = "Checked words only"


@dataclass(frozen=True)
class Settings:
    members: tuple[str, ...] = members_setting()
    combination: str = combination_setting()
    amount: int = setting(
        Recipe.amount,
        Setting("Words of untagged text, at most", least=LEAST_AMOUNT, most=MOST_WORDS),
    )
    genres: tuple[str, ...] = setting(
        (),
        Setting("Genres to try alone", "With none chosen, the largest.", among="untagged_genres"),
    )

    def __post_init__(self) -> None:
        if len(self.genres) > _MOST_GENRES:
            raise ModelError(f"Choose {_MOST_GENRES} genres at most: each takes a training.")


class _Taught(NamedTuple):
    """For one mix, what was right at three levels of N words."""

    recipe: Recipe
    words: dict[str, int]  # by genre
    together: Bools  # [3, N]
    alone: Bools  # [3, N]


def _without(documents: Sequence[Document], known: Sequence[Sentence]) -> list[Document]:
    texts = {tuple(sentence.forms) for sentence in known}
    rest = ([s for s in x.sentences if tuple(s.forms) not in texts] for x in documents)
    return [x._replace(sentences=own) for x, own in zip(documents, rest, strict=True) if own]


def _sizes(documents: Sequence[Document]) -> Counter[str]:
    sizes = Counter[str]()
    for document in documents:
        sizes[document.genre] += words_in([document])
    return sizes


def _mixes(corpus: Corpus, base: Recipe, settings: Settings) -> list[Recipe]:
    sizes = _sizes(corpus.untagged)
    mix = replace(base, self_training="natural", amount=settings.amount)
    if not sizes.total():
        raise ModelError(
            "Self-training needs untagged text, besides the sentences that are checked."
        )
    if missing := set(settings.genres) - set(sizes):
        raise ModelError(f"There is no untagged text of the genre {min(missing)}.")
    if len(sizes) == 1:
        return [mix]
    alone = settings.genres or [sizes.most_common(1)[0][0]]
    shares: list[tuple[tuple[str, float], ...]] = [((genre, 1.0),) for genre in alone]
    shares += [corpus.recipe.genres] * any(genre in sizes for genre, _ in corpus.recipe.genres)
    chosen = {
        x.mix_title: x for x in (replace(mix, self_training="shares", genres=x) for x in shares)
    }
    return [mix, replace(mix, self_training="balanced"), *chosen.values()]


def _overall(baseline: Bools, taught: list[_Taught], unknown: Bools) -> Table:
    def row(name: str, words: int, right: Bools) -> list[Cell]:
        gain = float(right[0].mean() - baseline[0].mean())
        compared = [None, None] if right is baseline else [gain, mcnemar(right[0], baseline[0])]
        return [name, words, *right.mean(axis=1).tolist(), accuracy(right[0, unknown]), *compared]

    rows = [row(BASELINE, 0, baseline)]
    rows += [row(x.recipe.mix_title, sum(x.words.values()), x.together) for x in taught]
    rows += [row(f"{x.recipe.mix_title}, alone", sum(x.words.values()), x.alone) for x in taught]
    columns: dict[str, Kind] = {"Model": "text", "Machine-tagged words": "number", **LEVEL_COLUMNS}
    columns |= {"Unknown words": "accuracy", "Gain": "gain", "p": "chance"}
    help = (
        "A model marked “alone” learned from the machine-tagged text and from no checked word. "
        "A p under 0.05 (McNemar's test) means that the gain or loss is hardly luck."
    )
    return Table("mixes", "Mixes", columns, rows, help)


def _by_genre(
    corpus: Corpus, tested: list[Document], baseline: Bools, taught: list[_Taught]
) -> list[Table | Plot]:
    of_words = np.repeat([x.genre for x in tested], [words_in([x]) for x in tested])
    genres, checked = sorted({x.genre for x in tested}), _sizes(corpus.checked)
    together = {BASELINE: baseline} | {x.recipe.mix_title: x.together for x in taught}
    alone = {BASELINE: baseline} | {x.recipe.mix_title: x.alone for x in taught}

    def table(name: str, title: str, models: dict[str, Bools]) -> Table:
        columns: dict[str, Kind] = {"Genre": "text", "Test words": "number"}
        rows: list[list[Cell]] = []
        for genre in genres:
            own = of_words == genre
            figures = [accuracy(right[0, own]) for right in models.values()]
            rows.append([genre or NO_GENRE, int(own.sum()), *figures])
        return Table(name, title, columns | dict.fromkeys(models, "accuracy"), rows)

    series: dict[str, Sequence[tuple[float, float]]] = {
        name: sorted((checked[x], float(right[0, of_words == x].mean())) for x in genres)
        for name, right in together.items()
    }
    drawn: dict[str, Kind] = {"Genre": "text"}
    drawn |= dict.fromkeys((x.recipe.mix_title for x in taught), "number")
    sources = sorted({genre for x in taught for genre in x.words})
    words: list[list[Cell]] = [
        [genre or NO_GENRE, *(x.words.get(genre, 0) for x in taught)] for genre in sources
    ]
    title, x_title = "Accuracy of each genre, by how much of it is checked", "Checked words"
    order = ", ".join(x or NO_GENRE for x in sorted(genres, key=checked.__getitem__))
    plot = Plot("by-size", title, x_title, series, help=f"From left to right: {order}.")
    return [
        table("genres", "Full tags by genre", together),
        table("alone", "By genre, from machine-tagged text alone", alone),
        *([plot] if len(genres) > 1 else []),
        Table("drawn", "Machine-tagged words in each mix", drawn, words),
    ]


def _conclusion(baseline: Bools, taught: list[_Taught]) -> tuple[str, Recipe | None]:
    best = max(taught, key=lambda x: int(x.together[0].sum()))
    before, after = baseline[0], best.together[0]
    # The best of several mixes has had several chances to be lucky.
    real = after.sum() > before.sum() and mcnemar(after, before) < SIGNIFICANT / len(taught)
    summary = (
        f"With the best mix ({best.recipe.mix_title}), {after.mean():.2%} of {len(after):,} test "
        f"words are right, against {before.mean():.2%} without self-training. "
        f"That is {'a real' if real else 'no clear'} gain."
    )
    return summary, best.recipe if real else None


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    split, levels = fixed_split(corpus), levels_of(corpus)
    base = replace(recipe_of(corpus, settings.members, settings.combination), self_training="")
    gold = sentences_of(split.test_on)
    corpus = corpus._replace(untagged=_without(corpus.untagged, [*split.learn_from, *gold]))
    mixes, school = _mixes(corpus, base, settings), school_for(base, corpus, split.learn_from)
    first, *later = steps(progress, len(mixes) + 1)
    teacher = school.analyser((), first)
    poll = teacher.poll(Text.of(gold))
    own = combined(poll, teacher.combiner)
    baseline, taught = right_by_level(best_tags(poll, own), gold, levels), []
    for recipe, step in zip(mixes, later, strict=True):
        drawn = mixed(corpus, recipe)
        pupil = train_pupil(teacher, list(chain(*drawn.values())), school.seed, step)
        said = pupil.poll(poll.reading.text)
        tags = best_tags(poll, advised(poll, own, said)), best_tags(said, said.mean)
        words = {genre: word_count(sentences) for genre, sentences in drawn.items()}
        taught.append(_Taught(recipe, words, *(right_by_level(x, gold, levels) for x in tags)))
    unknown = poll.reading.forms.frequency[poll.reading.seen_as] == 0
    summary, found = _conclusion(baseline, taught)
    parts = [
        _overall(baseline, taught, unknown),
        *_by_genre(corpus, split.test_on, baseline, taught),
    ]
    # A gain for other members than those in use does not show that they are better.
    fits = base == replace(corpus.recipe, self_training="") and found != corpus.recipe
    return Report(f"{base.title}. {summary}", parts, found if fits else None)


SELF_TRAINING = Experiment(
    "self-training",
    "Self-training",
    "Lets a model tag your untagged text and learn from that, with one genre or a balanced mix, "
    "and shows the result for each genre.",
    Settings,
    run,
)
