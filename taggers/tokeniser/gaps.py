"""The two questions asked between tokens: are they one word, and does a sentence end here?"""

from functools import partial

import numpy as np

from taggers.arrays import Bools, Ints
from taggers.tokeniser.characters import CLASSES, Class, fold
from taggers.tokeniser.corrector import SETTLED, Features, Questions
from taggers.tokeniser.lexicon import TOKEN, Lexicon
from taggers.tokeniser.sentence_rules import abbreviation_dots, attached_dots, sentence_starts
from taggers.tokeniser.tokens import Around, Tokens
from taggers.tokeniser.word_rules import lacks_vowels

# Kinds of question beyond those that `Tokens.gap_kinds` gives.
_DOT, _KNOWN_PAIR = 2 * CLASSES**2, 2 * CLASSES**2 + 1
_DISTANCE_STEPS = np.array([2, 3, 4, 6, 9, 14, 22, 35])


def join_questions(tokens: Tokens, lexicon: Lexicon) -> Questions:
    """[N] whether a token continues the one before: the stop of `etc.`, the `000` of `10 000`."""
    kinds = np.where(tokens.glued, SETTLED, tokens.gap_kinds())
    kinds[attached_dots(tokens)] = _DOT
    if pairs := lexicon.spaced_pairs:
        may_join = np.array([fold(form) in pairs for form in tokens.distinct], bool)[tokens.ids]
        for gap in (np.flatnonzero(may_join[:-1] & ~tokens.glued[1:]) + 1).tolist():
            if fold(tokens.forms[gap]) in pairs[fold(tokens.forms[gap - 1])]:
                kinds[gap] = _KNOWN_PAIR
    kinds[tokens.opens[:-1]] = SETTLED
    ruled = abbreviation_dots(tokens, lexicon.vocabulary) | (kinds == _KNOWN_PAIR)
    return Questions(kinds, ruled, partial(_join_features, tokens, lexicon, kinds, ruled))


def _join_features(
    tokens: Tokens, lexicon: Lexicon, kinds: Ints, ruled: Bools, gaps: Ints
) -> Features:
    at = Around(tokens, gaps, lexicon)
    case = 2 * kinds[gaps] + ruled[gaps]
    dotted = [fold(tokens.forms[gap - 1]) + "." for gap in gaps.tolist()]
    abbreviated = np.minimum(lexicon.facts(dotted)[:, TOKEN], 3)
    no_vowels = np.array([lacks_vowels(form[:-1]) for form in dotted], bool)
    has_dot = np.array(["." in form[:-1] for form in dotted], bool)
    return [
        (case, at.word[-1]),
        (case, at.word[0]),
        (at.word[-1], at.word[0]),
        (at.word[-1], at.word[0], at.initial[1]),
        (at.word[-2], at.word[-1], at.word[0]),
        (case, at.shape[-1], at.shape[0]),
        (case, at.shape[-1], at.shape[0], at.initial[1], at.spaced[1]),
        (case, at.shape[-1], at.role[-2], at.spaced[-1]),
        (case, at.role[-1], at.role[0]),
        (case, at.role[1]),
        (case, at.word[1]),
        (case, at.ending[-1]),
        (case, at.initial[-1], at.initial[1], at.casing[1]),
        (case, at.initial[-1], at.initial[1], at.opens[1]),
        (case, abbreviated, at.frequency[-1]),
        (case, abbreviated, at.frequency[-1] > 0, at.initial[1]),
        (no_vowels, at.initial[-1]),
        (case, no_vowels, at.frequency[-1] > 0),
        (at.shape[-1], at.frequency[-1] > 0, at.opens[1] > 3),
        (case, has_dot, at.initial[-1], at.initial[1]),
    ]


def start_questions(tokens: Tokens, lexicon: Lexicon) -> Questions:
    """[N] whether a token starts a sentence."""
    ruled = sentence_starts(tokens, lexicon.vocabulary)
    kinds = np.where(tokens.opens[:-1], SETTLED, tokens.gap_kinds())
    return Questions(kinds, ruled, partial(_start_features, tokens, lexicon, ruled))


def _start_features(tokens: Tokens, lexicon: Lexicon, ruled: Bools, gaps: Ints) -> Features:
    at = Around(tokens, gaps, lexicon)
    bounds = np.flatnonzero(np.append(ruled, True))
    first = bounds[np.searchsorted(bounds, gaps) - 1]
    last = bounds[np.searchsorted(bounds, gaps, "right")]
    since, until = np.digitize([gaps - first, last - gaps], _DISTANCE_STEPS)
    rule, word, role, shape, initial = ruled[gaps], at.word, at.role, at.shape, at.initial
    # Most features count apart for gaps after a stop, after other signs and after words.
    sign = np.where(initial[-1] >= Class.WIDE, initial[-1], 0)
    case = (rule * 2 + at.spaced[0]) * CLASSES + sign
    inside = _enclosure(tokens, first, gaps)
    return [
        (case, word[-1]),
        (case, word[0], initial[0]),
        (word[0], initial[0]),
        (word[-1], initial[0]),
        (word[-1], word[0], initial[0]),
        (word[-2], word[-1], initial[0]),
        (word[0], word[1], initial[0]),
        (case, word[1], initial[0]),
        (case, word[-1], role[0]),
        (case, role[-1], word[0], initial[0]),
        (case, role[0]),
        (role[-1], initial[0]),
        (case, role[-1], role[0]),
        (role[-2], role[-1], initial[0]),
        (role[0], role[1]),
        (role[-2], role[-1], role[0], at.spaced[-1], at.spaced[0]),
        (role[-1], role[0], role[1], at.spaced[0], at.spaced[1]),
        (role[-3], role[-2], role[-1]),
        (role[0], role[1], role[2]),
        (case, shape[-1], shape[0]),
        (case, shape[-2], shape[-1], initial[0]),
        (case, shape[0], shape[1]),
        (case, *initial[[-2, -1, 0, 1]]),
        (case, *initial),
        (case, at.ending[-1], initial[0]),
        (case, at.ending[0], initial[0]),
        (at.casing[0], initial[0]),
        (case, at.casing[0], initial[0], initial[-1]),
        (case, at.casing[0], initial[0], initial[1]),
        (case, at.opens[0], initial[0]),
        (at.opens[0], initial[0], at.frequency[0]),
        (case, at.closes[-1], at.frequency[-1]),
        (case, at.frequency[-2], at.casing[-2], initial[-2]),
        (case, since, tokens.opens[first]),
        (case, until, tokens.opens[last]),
        (case, since, initial[0], initial[-1]),
        (case, inside, initial[0]),
        (word[-1], inside),
    ]


def _enclosure(tokens: Tokens, first: Ints, gaps: Ints) -> Ints:
    """[R] whether a bracket (1) or a quotation (2) is open, counting from the tokens `first`."""
    signs = np.array([(form in "([") - (form in ")]") for form in tokens.distinct])
    quotes = np.array([form in '"“”„«»' for form in tokens.distinct])
    depth, quoted = (np.append(0, np.cumsum(each[tokens.ids])) for each in (signs, quotes))
    return np.where(depth[gaps] > depth[first], 1, 2 * ((quoted[gaps] - quoted[first]) % 2))
