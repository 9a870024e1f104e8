"""Forsbom's bootstrapping on en: one genre against a balanced mix, and machine-tagged text alone.

The paper had 1.2 million checked words and 16 to 64 times as many untagged ones. Here a twentieth
of the text is checked and the rest is stripped of its tags, which keeps the ratio but not the size.
"""

from statistics import fmean

from taggers.lab import self_training
from taggers.lab.corpus import genres_of, words_in
from taggers.progress import ignore
from taggers.recipe import DEFAULT
from tests.benchmarks.lab_data import treebank

TAGGERS = {"HMM": ("hmm",), "HunPos": ("hmm-hunpos",), "default": DEFAULT.members}
RUN, ONE_IN = 10, 20


def _seeded(corpus):
    checked, untagged, number = [], [], 0
    for document in corpus.checked:
        own, rest = [], []
        for sentence in document.sentences:
            is_checked, number = number // RUN % ONE_IN == 0, number + 1
            own.append(sentence) if is_checked else rest.append(sentence.unchecked())
        checked.append(document._replace(sentences=own))
        untagged.append(document._replace(sentences=rest))
    return corpus._replace(checked=checked, untagged=untagged)


def _run(corpus, *settings):
    """Prints full tags right, overall and by genre, and gives the overall rows by name."""
    found = self_training.run(corpus, self_training.Settings(*settings), ignore)
    rows, genres = {row["Model"]: row for row in found.table("mixes")}, found.table("genres")
    print(f"{'':28}{'words':>9}{'all':>7}{'p':>7}", *(f"{x['Genre']:>9}" for x in genres))
    for name, row in rows.items():
        mix = name.removesuffix(", alone")
        by_genre = (
            f"{100 * x[mix]:9.2f}" for x in (genres if mix == name else found.table("alone"))
        )
        chance = "" if row["p"] is None else f"{row['p']:.3f}"
        words, right = row["Machine-tagged words"], 100 * row["Full tag"]
        print(f"{name:28}{words:9,}{right:7.2f}{chance:>7}", *by_genre, flush=True)
    return rows


def measure(report, corpus=None):
    corpus = _seeded(corpus or treebank("en"))
    genres, everything = tuple(genres_of(corpus.untagged)), words_in(corpus.untagged)
    each = min(words_in(x for x in corpus.untagged if x.genre == genre) for genre in genres)
    report.note("en: checked words", words_in(corpus.checked), ",")
    for name, members in TAGGERS.items():
        print(f"{name}, with as much text in each mix")
        rows = _run(corpus, members, "", each, genres)
        for kind in ("", ", alone"):
            one = fmean(rows[f"Only {genre}{kind}"]["Full tag"] for genre in genres)
            lead = 100 * (rows[f"Balanced{kind}"]["Full tag"] - one)
            report.target(f"{name}{kind}: balanced over the mean single genre", lead, ".2f", goal=0)
        print(f"{name}, with all untagged text")
        rows = _run(corpus, members, "", everything)
        for kind in ("", ", alone"):
            gain = 100 * rows[f"As it comes{kind}"]["Gain"]
            report.target(f"{name}{kind}: gain from all text", gain, ".2f", goal=0)
