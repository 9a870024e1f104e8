"""Finding the word that a complaint is about. It is placed only if exactly one word fits."""

from collections.abc import Sequence

from annotator.checks.base import Scan
from annotator.reports.reading import Said
from annotator.reports.sentences import Reading, Sentences
from corpora.formats.base import one_line

_EXPORT_AGAIN = "Run the tool on a new export."


class Unplaced(Exception):
    """Says why."""


def _number(text: str) -> int | None:
    """A spreadsheet or a data frame may have written 7 as 7.0."""
    text = text.removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 19 else None


class _Placer:
    def __init__(self, scan: Scan) -> None:
        self._scan, self._sentences = scan, Sentences(scan)
        self.outdated: set[int] = set()  # Uploads whose sentences the report counts otherwise.

    def _form(self, slot: int) -> str:
        return one_line(self._scan.copy.forms.words[self._scan.column("form")[slot]])

    def _of_token(self, said: Said) -> int:
        slot = int(self._scan.slots([_number(said.token) or -1])[0])
        if slot < 0:
            raise Unplaced(f"The project has no token {said.token}, or it was split or joined.")
        if said.form not in ("", self._form(slot)):
            raise Unplaced(f"Token {said.token} is “{self._form(slot)}”, not “{said.form}”.")
        return slot

    def _named(self, said: Said) -> list[Reading]:
        """The sentences that fit its document, and its id or number."""
        name = said.sent_id or said.sentence
        if said.document and not self._sentences.has(said.document):
            raise Unplaced(f"No document or file is called “{said.document}”.")
        readings = list(self._sentences.by_id(name))
        if not said.sent_id and (number := _number(name)):
            readings += self._sentences.by_number(number, said.document)
        if said.document:
            readings = [r for r in readings if self._sentences.is_in(said.document, r)]
        return readings

    def _readings(self, said: Said) -> list[Reading]:
        if said.forms:
            readings = self._sentences.by_words(said.forms)
            if not readings:
                raise Unplaced(f"No sentence has these words, split in this way. {_EXPORT_AGAIN}")
            if len(readings) > 1:  # Only their ids tell them apart.
                starts = {int(reading.slots[0]) for reading in readings}
                named = [r for r in self._named(said) if int(r.slots[0]) in starts]
                if not named:
                    raise Unplaced("Several sentences have these words. Keep the export’s sent_id.")
                return named
            return readings
        if not (name := said.sent_id or said.sentence):
            raise Unplaced("It names neither a token nor a sentence.")
        if not (readings := self._named(said)):
            hint = "" if said.sent_id or said.document else " A number needs its document."
            raise Unplaced(f"There is no sentence “{name}”.{hint}")
        return readings

    def _of_sentence(self, said: Said) -> tuple[int, int | None]:
        readings, number = self._readings(said), _number(said.word)
        if not number:
            raise Unplaced(f"“{said.word}” is not the number of one word.")
        form = one_line(" ".join(said.forms[number - 1 : number])) or said.form
        if not form and any(reading.edited or reading.moved for reading in readings):
            raise Unplaced("Words or sentences here were split, joined or deleted. Give the form.")
        words = {int(r.slots[number - 1]): r for r in readings if number <= len(r.slots)}
        words.pop(-1, None)
        fitting = [slot for slot in words if form in ("", self._form(slot))]
        if len(fitting) > 1:
            raise Unplaced("It fits several words. Give the document and the form.")
        if not fitting:
            self.outdated |= {reading.moved for reading in readings if reading.moved}
            if words:
                raise Unplaced(f"Word {number} is “{self._form(min(words))}”, not “{form}”.")
            raise Unplaced(f"The sentence has no word {number}.")
        return fitting[0], words[fitting[0]].moved

    def place(self, said: Said) -> tuple[int, int | None]:
        """The word's slot, and its `Reading.moved`."""
        if not said.message:
            raise Unplaced("It has no message.")
        if not said.token:
            return self._of_sentence(said)
        slot = self._of_token(said)
        if said.word and (said.sent_id or said.sentence) and self._of_sentence(said)[0] != slot:
            raise Unplaced(f"Token {said.token} is not that word of that sentence.")
        return slot, None


def place_all(scan: Scan, complaints: Sequence[Said]) -> list[int | str]:
    """For each complaint the slot of its word, or why it has none."""
    placer, found = _Placer(scan), list[tuple[int | str, int | None]]()
    for said in complaints:
        try:
            found.append(placer.place(said))
        except Unplaced as error:
            found.append((str(error), None))
    # Where some forms do not fit for this reason, others may fit by chance.
    outdated = f"Sentences of this file have other numbers now. {_EXPORT_AGAIN}"
    return [outdated if moved in placer.outdated else place for place, moved in found]


def counts_from_zero(complaints: Sequence[Said]) -> Said | None:
    """A complaint which shows that all the others would land one word or sentence too early."""
    return next((s for s in complaints if 0 in (_number(s.word), _number(s.sentence))), None)
