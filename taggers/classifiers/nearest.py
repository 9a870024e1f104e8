"""Asking a model on which checked words its memory-based member would base a word's tag."""

from taggers.classifiers.memory import Memory
from taggers.classifiers.sources import Source
from taggers.model import Model
from taggers.sentence import Sentence


def nearest_sources(model: Model, sentence: Sentence, place: int) -> list[Source]:
    """The nearest first. There are none without that member."""
    analyser, text = model.prepared(sentence)
    # An encoder takes seconds to load, and would add only unlikely options.
    reading = analyser._replace(encoder=None).read(text)
    memories = (member for member in analyser.members if isinstance(member, Memory))
    return [source for memory in memories for source in memory.nearest(reading, place)]
