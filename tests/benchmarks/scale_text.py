"""English of any length whose vocabulary keeps growing, as that of real text does (Heaps' law).

The sentences are the English treebank's, drawn at random. Their rarer content words keep their
endings and capitals, and get invented stems whose frequencies follow Zipf's law.
"""

from collections import Counter
from functools import cache
from itertools import product, takewhile
from operator import eq

import numpy as np

from tests.support import SHARED

OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ")
RARE = 8  # Occurrences of a lemma in the treebank. A tenth of its words are as rare.
ZIPF = 1.15
SYLLABLES = ["".join(parts) for parts in product("bdfgklmnprstv", "aeiou", ["", "n", "r"])]
SENTENCES_A_PARAGRAPH = 5


def _ending(form, lemma):
    shared = takewhile(bool, map(eq, form.lower(), lemma.lower()))
    return form[max(3, sum(shared)) :]


def _words(rows):
    """The parts of a contraction are written together."""
    first_parts = {row[0].partition("-")[0] for row in rows if len(row) > 1 and "-" in row[0]}
    return [[*r, "SpaceAfter=No"] if r[0] in first_parts else r for r in rows if r[0].isdigit()]


@cache
def _templates():
    """Each sentence's number of words, its text with gaps, and each gap's class and capital."""
    blocks = (SHARED / "data/en/train.conllu").read_text().strip().split("\n\n")
    sentences = [[line.split("\t") for line in block.splitlines()] for block in blocks]
    sentences = list(map(_words, sentences))
    counts, templates = Counter(row[2] for rows in sentences for row in rows), []
    for rows in sentences:
        text, gaps = "", []
        for _, form, lemma, upos, *_, misc in rows:
            is_gap = upos in OPEN_CLASSES and counts[lemma] <= RARE and form.isalpha()
            text += f"%s{_ending(form, lemma)}" if is_gap else form.replace("%", "%%")
            text += " " * ("SpaceAfter=No" not in misc)
            gaps += [(OPEN_CLASSES.index(upos), form[0].isupper())] if is_gap else []
        templates.append((len(rows), text.strip(), gaps))
    return templates


@cache
def _stem(number, capital):
    stem, number = "", number + len(SYLLABLES)
    while number:
        number, digit = divmod(number, len(SYLLABLES))
        stem += SYLLABLES[digit]
    return stem.capitalize() if capital else stem


def gold(path, size):
    """The treebank's development file, or a part of it for a trial at a smaller `size`."""
    sentences = (SHARED / "data/en/dev.conllu").read_text().strip().split("\n\n")
    path.write_text("\n\n".join(sentences[: round(max(size, 0.05) * len(sentences))]) + "\n\n")
    return path


def write(path, words, seed):
    """A plain text file of about so many words."""
    rng, templates = np.random.default_rng(seed), _templates()
    count = round(words * len(templates) / sum(length for length, _, _ in templates))
    drawn = [templates[i] for i in rng.integers(len(templates), size=count).tolist()]
    ranks = iter((rng.zipf(ZIPF, sum(len(gaps) for _, _, gaps in drawn)) % 10**7).tolist())
    with path.open("w") as file:
        for place, (_, text, gaps) in enumerate(drawn, 1):
            stems = [_stem(next(ranks) * len(OPEN_CLASSES) + kind, big) for kind, big in gaps]
            file.write(text % tuple(stems) + (" " if place % SENTENCES_A_PARAGRAPH else "\n\n"))
    return path
