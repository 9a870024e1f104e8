"""What tagging says of one token."""

from itertools import takewhile
from typing import NamedTuple

from corpora import candidates
from corpora.tally import CERTAIN
from taggers.shortlist import MOST_CANDIDATES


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

    def chance_of(self, tag_id: int) -> float:
        """What the candidates give this tag, with any lemma."""
        offers = candidates.unpack(self.candidates)
        return min(1, sum(x.percent or 0 for x in offers if x.tag_id == tag_id) / 100)

    def overruled(self, tag_id: int, lemma: str, risk: float) -> "Prediction":
        """With another analysis first, whose tag is wrong with the probability `risk`.

        No measure falls, so the word leaves the review queue under no threshold.
        """
        tag_doubt = max(self.tag_doubt, round(risk * CERTAIN))
        lemma_doubt = self.lemma_doubt if lemma == self.lemma else max(self.lemma_doubt, tag_doubt)
        doubt = max(min(CERTAIN, tag_doubt + self.doubt - self.tag_doubt), lemma_doubt)
        rival = max(self.rival, min(tag_doubt, CERTAIN - self.tag_doubt))
        others = [x for x in candidates.unpack(self.candidates) if x[:2] != (tag_id, lemma)]
        packed = candidates.pack([(tag_id, lemma, None), *others][:MOST_CANDIDATES])
        return Prediction(tag_id, lemma, packed, doubt, tag_doubt, lemma_doubt, rival)
