"""Making the stored tokens follow a change of the tagset, one chunk at a time."""

import re
from functools import lru_cache

from corpora import candidates, ledger
from corpora.database import update_rows
from corpora.models import Chunk, Token
from corpora.prediction import Prediction
from corpora.reading import READY
from corpora.succession import Heirs, Option, follow
from corpora.tally import Tally


class Retagger:
    def __init__(self, heirs: Heirs) -> None:
        self.heirs = heirs
        self._names_one = re.compile(rf"^(?:{'|'.join(map(str, heirs))})\t", re.MULTILINE).search
        # Most tokens of a frequent word are stored alike.
        self._followed = lru_cache(maxsize=10_000)(self._follow)

    def _follow(self, old: Prediction, *, checked: bool, has_model: bool) -> Prediction:
        heirs = self.heirs.get(old.tag_id or 0)
        tag_id = heirs[0] if heirs and len(heirs) == 1 else old.tag_id
        options: list[Option] = [
            (tag, lemma, None if percent is None else percent / 100)
            for tag, lemma, percent in candidates.unpack(old.candidates)
        ]
        predicted = bool(options) and options[0][0] == old.tag_id and not checked
        if old.tag_id and heirs is not None and len(heirs) != 1 and not predicted:
            # This puts the tags to choose from first among its candidates.
            options, predicted = [(old.tag_id, old.lemma, None), *options], not checked
        if not options:
            return old._replace(tag_id=tag_id)
        # A checked token's prediction follows too, as an undo brings it back.
        new = follow(options, old[3:], self.heirs)
        # Another tagger's tag could never be got back, so it stays, and only loses its score.
        if (new.tag_id is None and not has_model) or (checked and not old.doubt):
            return Prediction(tag_id, old.lemma, new.candidates, 0, 0, 0, 0)
        return new if predicted else new._replace(tag_id=tag_id, lemma=old.lemma)

    def retag(self, chunk_id: int) -> list[int]:
        """Call inside `writing`. Gives the checked tokens whose tag only a person can replace."""
        chunk = Chunk.objects.filter(READY, pk=chunk_id).select_related("document__upload").first()
        if chunk is None or not self.heirs:
            return []
        has_model = not chunk.document.upload.keeps_tags
        # Tokens that were split or joined come back if that is undone.
        tokens = Token.everything.filter(sentence__chunk=chunk)
        changes, undecided = [], []
        for token_id, state, *values in tokens.values_list("id", "state", *Prediction._fields):
            if values[0] in self.heirs or self._names_one(values[2]):
                old, checked = Prediction._make(values), state != Token.State.MACHINE
                if (new := self._followed(old, checked=checked, has_model=has_model)) != old:
                    changes.append((token_id, state, old, new))
                if checked and len(self.heirs.get(old.tag_id or 0, [0])) != 1:
                    undecided.append(token_id)
        if changes:
            update_rows(Token, Prediction._fields, [(*new, pk) for pk, _, _, new in changes])
            unchecked = [change for change in changes if change[1] == Token.State.MACHINE]
            before = Tally.of([(0, *old[3:]) for _, _, old, _ in unchecked])
            after = Tally.of([(0, *new[3:]) for _, _, _, new in unchecked])
            ledger.record_change(chunk.document_id, [chunk.pk], after - before)
        return undecided


def release(chunk_id: int, choice: set[int]) -> None:
    """Let models tag freely again where a split had left this choice. Call inside `writing`."""
    waiting = Token.objects.filter(sentence__chunk=chunk_id, state=Token.State.MACHINE, tag=None)
    released = [
        ("", token_id)
        for token_id, *values in waiting.values_list("id", *Prediction._fields)
        if choice.issubset(Prediction._make(values).open_choice())
    ]
    if released:
        update_rows(Token, ["candidates"], released)
        ledger.revise([chunk_id])
