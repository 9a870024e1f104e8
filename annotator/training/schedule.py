"""When training is worth its time. The application and `tagsift simulate` share this."""

from corpora.models import Project

# A model of this many words beats looking a word up among them by ten points, and has the right
# tag among its candidates for over half of all words. With half as many it mostly has not.
FIRST_WORDS = 50
# While data is scarce a model is trained whenever it has grown by this share, but not for less
# than a screenful of decisions.
_GROWTH = 0.2
_LEAST_DECISIONS = 20


def decisions_between(project: Project, checked_words: int) -> int:
    """The new decisions that call for training a model of so many words again. Zero means never."""
    return min(project.retrain_decisions, max(_LEAST_DECISIONS, int(_GROWTH * checked_words)))
