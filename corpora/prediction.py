"""What tagging says of one token."""

from itertools import takewhile
from typing import NamedTuple

from corpora import candidates


class Prediction(NamedTuple):
    """The token columns that tagging writes."""

    tag_id: int | None  # None if the best tag was split or retired
    lemma: str
    candidates: str
    doubt: int
    tag_doubt: int
    lemma_doubt: int
    rival: int

    def open_choice(self) -> list[int]:
        """The tags that a split has left this word to choose among, if it has."""
        options = [] if self.tag_id else candidates.unpack(self.candidates)
        return [option.tag_id for option in takewhile(lambda o: o.percent is None, options)]
