"""Splitting a stretch of text in four steps, each by rules that a learned model corrects."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints
from taggers.model_file import Contents, Stored
from taggers.sentence import Sentence
from taggers.tokeniser.characters import Plain
from taggers.tokeniser.chunks import Chunks
from taggers.tokeniser.corrector import Corrector, Lesson
from taggers.tokeniser.gaps import join_questions, start_questions
from taggers.tokeniser.gold import Gold, Part
from taggers.tokeniser.lexicon import Lexicon
from taggers.tokeniser.multiwords import Multiwords
from taggers.tokeniser.sentence_rules import within_limit
from taggers.tokeniser.tokens import Tokens

# A few sentences show how chunks are cut, but their full stops may all be those of one list.
_HALF_BELIEVED_SENTENCES = 50


class Split(NamedTuple):
    tokens: Tokens
    sentences: list[tuple[int, int]]  # as ranges of tokens
    words: dict[int, list[str]]  # of the multiword tokens, by index


@dataclass(frozen=True)
class Splitter:
    lexicon: Lexicon
    cuts: Corrector
    joins: Corrector
    starts: Corrector
    multiwords: Multiwords

    def split(self, text: str, passages: Ints, resume: int = 0, *, laid_out: bool = False) -> Split:
        """A sentence starts at each of the offsets `passages`. Text before `resume` is context.

        In a text that is `laid_out` by sentence, no end is guessed that the rules do not see.
        """
        plain = Plain(text)
        chunks = Chunks(plain, self.lexicon)
        tokens = chunks.tokens(self.cuts.answers(chunks.questions()), passages)
        tokens = tokens.joined(self.joins.answers(join_questions(tokens, self.lexicon)))
        first = int(np.searchsorted(tokens.ends, resume, "right"))
        if first < len(tokens) and tokens.starts[first] < resume:
            starts = np.maximum(tokens.starts[first:], resume)
            tokens, first = Tokens(plain, (starts, tokens.ends[first:]), passages), 0
        questions = start_questions(tokens, self.lexicon)
        opens = np.append(self.starts.answers(questions) & (questions.ruled | (not laid_out)), True)
        opens[first] = True
        bounds = first + np.flatnonzero(opens[first:])
        sentences = [
            piece
            for start, end in pairwise(bounds.tolist())
            for piece in within_limit(tokens.forms, start, end)
        ]
        return Split(tokens, sentences, self.multiwords.expand(tokens, self.lexicon))

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> "Splitter":
        """Each step is learned from the right outcome of the steps before it."""
        gold = Gold(sentences)
        parts = gold.spaced_parts
        count = sum(int(part.starts_sentence.sum()) for part in parts)
        belief = count / (count + _HALF_BELIEVED_SENTENCES)
        lessons = list(map(_word_lessons, parts))
        return cls(
            gold.lexicon,
            cuts=Corrector.learn([cuts for cuts, _ in lessons]),
            joins=Corrector.learn([joins for _, joins in lessons], belief=belief),
            starts=Corrector.learn(
                [(start_questions(p.tokens, p.lexicon), p.starts_sentence) for p in parts],
                belief=belief,
            ),
            multiwords=Multiwords.learn(gold),
        )

    def contents(self, name: str) -> Contents:
        parts = {field: getattr(self, field) for field in self.__dataclass_fields__}
        return {
            key: value
            for field, part in parts.items()
            for key, value in part.contents(f"{name}.{field}").items()
        }

    @classmethod
    def restore(cls, stored: Stored, name: str) -> "Splitter":
        return cls(
            Lexicon.restore(stored, f"{name}.lexicon"),
            Corrector.restore(stored, f"{name}.cuts"),
            Corrector.restore(stored, f"{name}.joins"),
            Corrector.restore(stored, f"{name}.starts"),
            Multiwords.restore(stored, f"{name}.multiwords"),
        )


def _word_lessons(part: Part) -> tuple[Lesson, Lesson]:
    """Where to cut chunks, and which of the pieces to join."""
    gold = part.tokens
    starts_token = np.zeros(len(gold.plain.text), bool)
    starts_token[gold.starts] = True
    chunks = Chunks(gold.plain, part.lexicon)
    cuts = chunks.usual(starts_token)
    pieces = chunks.tokens(cuts, gold.passages)
    joins = join_questions(pieces, part.lexicon), ~starts_token[pieces.starts]
    return (chunks.questions(), cuts), joins
