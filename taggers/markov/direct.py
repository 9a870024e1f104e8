"""The quickest way from forms to tags, for a model whose only member is a Markov tagger."""

from taggers.analyser import Analyser
from taggers.arrays import Bools, Ints
from taggers.markov.clues import Clues
from taggers.markov.tagger import Markov
from taggers.text import Text


def clues_for(analyser: Analyser, text: Text) -> Clues:
    return Clues.direct(text.spelling, analyser.usage, analyser.word_list, analyser.tagset)


def tag_directly(analyser: Analyser, text: Text) -> tuple[Ints, Bools] | None:
    """[N] the best tags, as `analyse` gives them, and whether each form was seen in training.

    None if the model has more to it than one Markov tagger.
    """
    member, *others = analyser.members
    if others or analyser.translator or analyser.combiner or analyser.pupil:
        return None
    if not isinstance(member, Markov):
        return None
    known = analyser.lexicon.exact.index.find(text.spelling.exact) >= 0
    return member.best(text, clues_for(analyser, text)), known[text.words]
