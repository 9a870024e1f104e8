"""The serial tagset translator: helper taggers' tags as features and hints for the members.

Model files depend on these values: a change here needs a new format version.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, distinct, sum_pairs
from taggers.course import Checked
from taggers.forms import HELPER_KINDS, HELPER_SHARE_STEPS, Forms
from taggers.hashing import Pieces, combine, key_steps, short_keys, stored_keys
from taggers.lexicon import Entries
from taggers.model_file import Contents, Stored
from taggers.tags import field_parts, fields, parts
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Text, helper_tag_keys

# Each adds some twenty features to every word.
MOST_HELPERS = 4
# Enough for a universal tag with a language's own and its features.
_MOST_PARTS = 12
_FOLDS = 5
# Training hides a helper's tag for this share of the sentences and of single words, since new
# text has gaps that the checked text may lack.
_SENTENCE_HIDING, _WORD_HIDING = 0.1, 0.03
# Tags that a helper's tag stands for more rarely than this get no hint.
_LEAST_SHARE = 0.002


class Translator:
    """How often each tag of K helpers was checked to be each of the model's tags."""

    def __init__(self, helpers: int, keys: Hashes, tags: Ints, counts: Ints, tagset: Tagset):
        self.helpers, self._tagset = helpers, tagset
        self._entries = Entries(keys, tags, counts)

    @classmethod
    def learn(cls, checked: Checked, shown: Bools | bool = True) -> "Translator | None":
        """From the words that are `shown` [N]. None if the text carries no helper's tags."""
        text, labels, tagset = checked.text, checked.labels, checked.tagset
        if text.helped is None:
            return None
        usable = (labels != UNKNOWN) & (labels < len(tagset.tags)) & shown
        words, helpers = np.nonzero((text.helped > 0) & usable[:, None])
        width = text.helped.shape[1]
        said, tags, counts = sum_pairs(
            text.helped[words, helpers] * width + helpers, labels[words], np.ones(len(words))
        )
        keys = _entry_keys(helper_tag_keys(text.helper_tags)[said // width], said % width)
        return cls(width, keys, tags, counts.astype(np.int64), tagset)

    def add_to(self, forms: Forms, text: Text) -> Forms:
        """`forms` are those of a text that is `paired`."""
        said = np.zeros((len(forms.features), self.helpers), np.int64)
        if text.helped is not None:
            width = min(self.helpers, text.helped.shape[1])
            said[text.words, :width] = text.helped[:, :width]
        return self._describe(forms, said, text.helper_tags)

    def _describe(self, forms: Forms, said: Ints, names: Sequence[str]) -> Forms:
        """`said` [V, K] has the places in `names` of the helpers' tags."""
        keys = helper_tag_keys(names)[said]
        owners = np.repeat(np.arange(len(said)), forms.hint_counts)
        hints = np.concatenate(
            [np.column_stack([owners, forms.hints]), self._seen(keys), self._alike(said, names)]
        )
        hints = hints[np.argsort(hints[:, 0], kind="stable")]
        return forms._replace(
            features=np.hstack([forms.features, _features(forms, keys, _pieces(names)[said])]),
            helped=keys,
            hint_counts=np.bincount(hints[:, 0], minlength=len(said)),
            hints=hints[:, 1:].astype(np.uint32),
        )

    def _seen(self, keys: Hashes) -> Ints:
        """[H, 3] a form, a tag that was seen with one of its helpers' tags, and the kind."""
        entries = self._entries
        found = entries.index.find(_entry_keys(keys, np.arange(self.helpers))).ravel()
        cells, places = entries.of(found)
        shares = entries.counts[places] / (entries.total[found[cells]] + 1)
        kinds = HELPER_KINDS[np.digitize(shares, HELPER_SHARE_STEPS)]
        hints = np.stack([cells // self.helpers, entries.labels[places], kinds], axis=1)
        likely: Ints = hints[shares >= _LEAST_SHARE]
        return likely

    def _alike(self, said: Ints, names: Sequence[str]) -> Ints:
        """As `_seen`, for the tags that are spelt as the helper's is."""
        alike = [_spelt_alike(self._tagset, name) for name in names]
        owners = np.repeat(np.arange(len(names)), list(map(len, alike)))
        tags = np.array([tag for row in alike for tag in row], np.int64)
        entries = Entries(combine(0, owners), tags, np.ones(len(tags), np.int64))
        cells, places = entries.of(entries.index.find(combine(0, said.ravel())))
        kinds = np.full(len(cells), HELPER_KINDS[-1])
        return np.stack([cells // self.helpers, entries.labels[places], kinds], axis=1)

    def contents(self) -> Contents:
        entries = self._entries
        return {
            "translator.helpers": np.array([self.helpers]),
            "translator.key_steps": key_steps(entries.index.keys[entries.words]),
            "translator.tags": entries.labels,
            "translator.counts": entries.counts.astype(np.int64),
        }

    @classmethod
    def restore(cls, stored: Stored, tagset: Tagset) -> "Translator | None":
        if "translator.helpers" not in stored:
            return None
        helpers = int(stored.integers("translator.helpers", MOST_HELPERS + 1, 1, least=1)[0])
        keys = stored_keys(stored, "translator.key_steps")
        tags = stored.integers("translator.tags", len(tagset.tags), len(keys))
        counts = stored.integers("translator.counts", 2**40, len(keys), least=1)
        return cls(helpers, keys, tags, counts, tagset)


def translate_in_folds(
    checked: Checked, places: Ints, forms: Forms, seen_as: Ints, random: np.random.Generator
) -> tuple[Forms, Ints]:
    """What `describe_in_folds` gave, with the helpers' tags as the other folds know them."""
    text, known = checked.text, checked.labels != UNKNOWN
    if text.helped is None:
        return forms, seen_as
    folds = np.maximum(np.cumsum(known) - 1, 0) * _FOLDS // known.sum()
    shown = random.random((len(text.bounds), text.helped.shape[1])) >= _SENTENCE_HIDING
    said = text.helped[places] * shown[text.sentence_numbers()[places]]
    said *= random.random(said.shape) >= _WORD_HIDING
    groups: list[Forms] = []
    rows = np.empty(len(places), np.int64)
    for fold in distinct(folds[places]):
        inside = np.flatnonzero(folds[places] == fold)
        pairs = combine(0, seen_as[inside], *said[inside].T)
        _, firsts, own = np.unique(pairs, return_index=True, return_inverse=True)
        rows[inside], firsts = own + sum(len(group.features) for group in groups), inside[firsts]
        if translator := Translator.learn(checked, folds != fold):
            group = forms.at(seen_as[firsts])
            groups.append(translator._describe(group, said[firsts], text.helper_tags))
    return Forms.joined(groups), rows


def _entry_keys(keys: Hashes, helpers: Ints) -> Hashes:
    return short_keys(combine(0, keys, helpers))


def _pieces(names: Sequence[str]) -> Hashes:
    """[len(names), _MOST_PARTS] the parts of each tag, and small numbers where it has no more.

    A tag of one part, such as `VBZ` or a positional one, has its letters as parts.
    """
    cut = [list(dict.fromkeys(parts(name))) for name in names]
    cut = [[f"{i} {x}" for i, x in enumerate(p[0])] if len(p) == 1 else p for p in cut]
    padded = [part for row in cut for part in [*row, *[""] * _MOST_PARTS][:_MOST_PARTS]]
    hashes = Pieces(padded).whole.reshape(len(names), _MOST_PARTS)
    return np.where(hashes > 0, hashes, np.arange(_MOST_PARTS, dtype=np.uint64))


def _features(forms: Forms, keys: Hashes, pieces: Hashes) -> Hashes:
    """[V, F] from the helpers' tags [V, K] and their parts [V, K, P]."""
    columns = []
    for helper, key in enumerate(keys.T):
        salt, first = 1000 * (helper + 1), pieces[:, helper, 0]
        joint: list[Sequence[Ints | Bools]] = [
            [key],
            [key, forms.identity],
            [key, forms.suffix],
            [key, forms.ambitag],
            [key, forms.shape, forms.identity > 0],
            [first, forms.suffix],
            [first, forms.ambitag],
            *([key, other] for other in keys.T[:helper]),
        ]
        columns += [combine(salt + 1 + number, *x) for number, x in enumerate(joint)]
        columns += list(combine(salt, pieces[:, helper]).T)
    return np.stack(columns, axis=1)


@lru_cache(maxsize=4)
def _by_spelling(tagset: Tagset) -> dict[tuple[str, ...], set[int]]:
    found: dict[tuple[str, ...], set[int]] = {}
    for number, tag in enumerate(tagset.tags):
        for field in fields(tag):
            found.setdefault(tuple(field_parts(field)), set()).add(number)
    return found


def _spelt_alike(tagset: Tagset, name: str) -> list[int]:
    """The tags that have the most telling field of a helper's tag, with any brackets or pipes."""
    known = _by_spelling(tagset)
    spellings = filter(None, (tuple(field_parts(field)) for field in fields(name)))
    alike = [sorted(known[spelling]) for spelling in spellings if spelling in known]
    return min(alike, key=len) if alike else []
