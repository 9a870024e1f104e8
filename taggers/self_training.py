"""Self-training: a pupil learns from untagged text as a model has tagged it.

The pupil is an analyser of its own, so machine tags reach neither the members, nor the lexicon,
nor the calibration. `combining.advice` says how much it counts.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from taggers.analyser import Analyser, train_analyser
from taggers.arrays import batches, evenly
from taggers.combining import best_tags, combined
from taggers.course import Checked
from taggers.progress import Progress, within
from taggers.recipe import Recipe
from taggers.sentence import Sentence, length, per_sentence
from taggers.text import Text

_Piece = TypeVar("_Piece")
_BATCH_WORDS = 16_384


class Lesson(NamedTuple):
    """What came of self-training."""

    words: int  # of machine-tagged text
    gain: float | None  # in accuracy on held-out words; None if there were none
    kept: bool

    @property
    def verdict(self) -> str:
        if self.gain is None:
            cause = "too few words are checked" if self.words else "there is no such untagged text"
            return f"Self-training was not kept: {cause}."
        gain = f"{100 * self.gain:+.2f} points from {self.words:,} words"
        return f"Self-training was {'kept:' if self.kept else 'not kept: no clear gain,'} {gain}."


def draw(
    by_genre: Mapping[str, Sequence[_Piece]], words: Callable[[_Piece], float], recipe: Recipe
) -> dict[str, list[_Piece]]:
    """Sentences or chunks in the recipe's mix, each genre's spread evenly over its text.

    A genre that is short of its share gives all that it has, and no other makes up for it.
    """
    sizes = {genre: size for genre, x in by_genre.items() if (size := sum(map(words, x)))}
    mixes = {"": {}, "natural": sizes, "balanced": dict.fromkeys(sizes, 1.0)}
    shares = mixes.get(recipe.self_training, dict(recipe.genres))
    amount, drawn = min(recipe.amount, sum(sizes.values())), {}
    for genre in sorted(shares.keys() & sizes.keys()):
        pieces, quota = by_genre[genre], amount * shares[genre] / sum(shares.values())
        count = min(max(round(len(pieces) * quota / sizes[genre]), 1), len(pieces))
        drawn[genre] = evenly(pieces, count)
    return drawn


def as_it_comes(untagged: Sequence[Sequence[str]], recipe: Recipe) -> list[Sentence]:
    """What `draw` gives of a text without genres."""
    text = list(map(Sentence.untagged, untagged)) if recipe.self_training else []
    return draw({"": text}, length, recipe).get("", [])


def machine_tagged(
    teacher: Analyser, sentences: Sequence[Sentence], progress: Progress
) -> list[Sentence]:
    tagged: list[Sentence] = []
    for batch in batches(sentences, length, _BATCH_WORDS):
        poll = teacher.poll(Text.of(batch))
        tags = per_sentence(best_tags(poll, combined(poll, teacher.combiner)), batch)
        tagged += [s.unchecked()._replace(tags=own) for s, own in zip(batch, tags, strict=True)]
        progress(len(tagged) / max(len(sentences), 1))
    return tagged


def train_pupil(
    teacher: Analyser, sentences: Sequence[Sentence], seed: int, progress: Progress
) -> Analyser:
    """It has the teacher's members and their mean, but no encoder."""
    tagged = machine_tagged(teacher, sentences, within(progress, 0, 0.2))
    recipe = Recipe(teacher.recipe.members, serial=teacher.recipe.serial)
    checked, learning = Checked.of(tagged, teacher.word_list), within(progress, 0.2, 1)
    return train_analyser(checked, teacher.usage, None, seed, learning, recipe=recipe)
