"""Split plain text into sentences and tokens by rules that hold across languages.

Every character that is not a space belongs to exactly one token. Byte order marks, zero-width
spaces and control characters count as space. Hyphenated words stay whole.

Scripts that are written without spaces get a default that is easy to correct by merging: each Han
character is a token, and so is each run of hiragana or of katakana. Thai, Lao, Khmer and Burmese
are split at spaces and punctuation only.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from taggers.model_file import Contents, Stored
from taggers.sentence import Sentence
from taggers.tokeniser.layout import passages
from taggers.tokeniser.splitter import Splitter, Vocabulary, within_limit


class Segment(NamedTuple):
    """One sentence, as character offsets into the text."""

    spans: list[tuple[int, int]]
    starts_paragraph: bool


def segment(text: str, known: Container[str] = frozenset()) -> Iterator[Segment]:
    """Yield the sentences of `text` in order.

    `known` holds the word forms (NFC) of the project's gold data. It decides which abbreviations
    keep their full stop and which clitics are split off at an apostrophe.

    A blank line ends a paragraph. A single line break is a space, except after a heading and in a
    text that has a sentence or a paragraph on each line.
    """
    splitter = Splitter(text, Vocabulary(known))
    for passage in passages(text, splitter):
        starts_paragraph = passage.starts_paragraph
        for sentence in splitter.sentences(passage.start, passage.end):
            for spans in within_limit(text, sentence):
                yield Segment(spans, starts_paragraph)
                starts_paragraph = False


class Tokeniser:
    """Splits text as some gold data was split."""

    def __init__(self, forms: Iterable[str] = ()) -> None:
        self.forms = frozenset(forms)

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> "Tokeniser":
        return cls(form for sentence in sentences for form in sentence.forms)

    def contents(self) -> Contents:
        return {"tokeniser.forms": sorted(self.forms)}

    @classmethod
    def restore(cls, stored: Stored) -> "Tokeniser":
        return cls(stored.strings("tokeniser.forms"))
