"""An outside tagger's output, in which sentences are found by their letters.

Nothing ties it to stored tokens, so it serves any text, however that is split into words and
sentences, now or later.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from taggers.arrays import Ints, batches, bounds_of, intern
from taggers.model_file import Contents, Stored, damaged
from taggers.sentence import Sentence, lengths_of

_ESCAPES = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_ESCAPES |= {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": "'", "&apos;": "'", "--": "-"}
_QUOTES = dict.fromkeys(map(ord, '"`´‘’‚‛“”„‟«»‹›'), "'")
# The bytes from the start of each word by which the output is indexed: some five words.
_WINDOW = 24
_KEY = f"S{_WINDOW}"
# A sentence that is not there letter for letter is sought in pieces of at most this many words,
# since comparing two strings takes quadratic time.
_PIECE_WORDS = 40
_PLACES_TRIED, _PLACES_COMPARED = 8, 3
# Shorter stretches agree by chance. A piece is taken to be there if two thirds of it agree, or
# one stretch of this many bytes does.
_LEAST_STRETCH, _SURE_STRETCH = 4, 32
_BATCH_WORDS = 32_768


@lru_cache(maxsize=2**17)
def _letters(form: str) -> bytes:
    """Without what tools change: case, accents, spacing, escapes, and kinds of quote and dash."""
    text = form.casefold().translate(_QUOTES)
    for escape, meant in _ESCAPES.items():
        text = text.replace(escape, meant)
    kinds = [(unicodedata.category(x), x) for x in unicodedata.normalize("NFKD", text)]
    kept = ["-" if kind == "Pd" else x for kind, x in kinds if kind not in ("Mn", "Cf", "Cc")]
    text = "".join("".join(kept).replace("_", " ").split()).replace("''", "'")
    return (text or "_").encode("utf-8", "surrogatepass")


def _windows(stream: bytes, starts: Ints) -> Ints:
    """[len(starts), _WINDOW] bytes, with zeros past the end."""
    return sliding_window_view(np.frombuffer(stream + bytes(_WINDOW), np.uint8), _WINDOW)[starts]


class Output:
    """N tagged words in S sentences, as one stream of letters."""

    def __init__(self, stream: bytes, lengths: Ints, sizes: Ints, tags: Ints, names: list[str]):
        """`lengths` [N] counts bytes, `sizes` [S] words, and `tags` [N] are places in `names`."""
        self._stream, self._lengths, self._sizes = stream, lengths, sizes
        self._tags, self._names, self._bounds = tags, names, bounds_of(lengths)

    def __len__(self) -> int:
        return len(self._tags)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Output":
        words = [_letters(form) for sentence in sentences for form in sentence.forms]
        names, tags = intern(tag or "" for sentence in sentences for tag in sentence.tags)
        sizes = np.array(lengths_of(sentences), np.int64)
        return cls(b"".join(words), np.fromiter(map(len, words), np.int64), sizes, tags, names)

    @classmethod
    def joined(cls, outputs: Sequence["Output"]) -> "Output":
        """Where several have a sentence, the last one counts."""
        outputs = outputs[::-1]
        firsts = accumulate((len(output._names) for output in outputs), initial=0)
        return cls(
            b"".join(output._stream for output in outputs),
            np.concatenate([output._lengths for output in outputs]),
            np.concatenate([output._sizes for output in outputs]),
            np.concatenate([x._tags + first for x, first in zip(outputs, firsts, strict=False)]),
            [name for output in outputs for name in output._names],
        )

    def commonest_tags(self, most: int) -> list[str]:
        counts = Counter[str]()
        for name, count in zip(self._names, np.bincount(self._tags).tolist(), strict=True):
            counts[name] += count
        return [name for name, _ in counts.most_common() if name][:most]

    def tags_for(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """For each form the tag of the word that has its middle letter, or "" if it is absent."""
        names = np.array([*self._names, ""], object)[np.append(self._tags, -1)]
        found = []
        for batch in batches(sentences, len, _BATCH_WORDS):
            places = self._places([list(map(_letters, forms)) for forms in batch])
            tags = names[np.searchsorted(self._bounds, places, "right") - 1].tolist()
            found += [tags[a:b] for a, b in pairwise(accumulate(map(len, batch), initial=0))]
        return found

    @cached_property
    def _sentences(self) -> dict[bytes, int]:
        spans = list(pairwise(self._bounds[bounds_of(self._sizes)].tolist()))
        return {self._stream[start:end]: start for start, end in reversed(spans)}

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        """Where the words start and what follows there, in the order of that."""
        windows = _windows(self._stream, self._bounds[:-1])
        order = np.argsort(windows.view(_KEY).ravel(), kind="stable")
        return self._bounds[order], windows[order]

    def _places(self, sentences: list[list[bytes]]) -> Ints:
        """[N] where in the stream the middle of each word is, or -1."""
        lengths = np.fromiter(map(len, chain.from_iterable(sentences)), np.int64)
        offsets, shifts = bounds_of(lengths), np.zeros(len(lengths), np.int64)
        is_found, pieces = np.zeros(len(lengths), bool), []
        for words, first in zip(
            sentences, accumulate(map(len, sentences), initial=0), strict=False
        ):
            span = slice(first, first + len(words))
            if (start := self._sentences.get(b"".join(words))) is not None:
                shifts[span], is_found[span] = start - offsets[first], True
            elif words and len(self):
                count = -(-len(words) // _PIECE_WORDS)
                cuts = pairwise(len(words) * part // count for part in range(count + 1))
                pieces += [(first + a, words[a:b]) for a, b in cuts]
        places: Ints = np.where(is_found, offsets[:-1] + (lengths - 1) // 2 + shifts, -1)
        votes = self._votes([words for _, words in pieces])
        for (first, words), likely in zip(pieces, votes, strict=True):
            places[first : first + len(words)] = self._seek(words, likely)
        return places

    def _votes(self, pieces: list[list[bytes]]) -> Iterator[list[tuple[int, int]]]:
        """Where each piece may start. A word votes with the bytes that agree from it onwards."""
        if not pieces:
            return
        starts, windows = self._index
        inside = [list(accumulate(map(len, words), initial=0)) for words in pieces]
        own = np.array([offset for offsets in inside for offset in offsets[:-1]])
        firsts = bounds_of([offsets[-1] + _WINDOW for offsets in inside])[:-1]
        stream = bytes(_WINDOW).join(map(b"".join, pieces))
        asked = _windows(stream, own + np.repeat(firsts, list(map(len, pieces))))
        after = np.searchsorted(windows.view(_KEY).ravel(), asked.view(_KEY).ravel())
        nearest: Ints = np.clip(after[:, None] - np.arange(2), 0, len(starts) - 1)
        agree = (windows[nearest] == asked[:, None]) & (asked[:, None] > 0)
        weights = np.logical_and.accumulate(agree, axis=2).sum(axis=2).ravel().tolist()
        places = (starts[nearest] - own[:, None]).ravel().tolist()
        for a, b in pairwise(accumulate((2 * len(words) for words in pieces), initial=0)):
            votes = Counter[int]()
            for place, weight in zip(places[a:b], weights[a:b], strict=True):
                votes[place] += weight
            yield votes.most_common(_PLACES_TRIED)

    def _seek(self, words: list[bytes], likely: list[tuple[int, int]]) -> list[int]:
        text, spans = b"".join(words), list(pairwise(accumulate(map(len, words), initial=0)))
        for start, _ in likely:
            if start >= 0 and self._stream.startswith(text, start):
                ends = np.array([start, start + len(text)])
                if len(words) > 2 or (self._bounds[self._bounds.searchsorted(ends)] == ends).all():
                    return [start + (a + b - 1) // 2 for a, b in spans]
        places = [-1] * len(words)
        for start, votes in likely[: _PLACES_COMPARED * (len(words) > 2)]:
            if votes < min(len(text) / 3, 2 * _WINDOW) or places.count(-1) <= len(words) / 10:
                break
            agreeing = self._compare(text, start)
            for word, (a, b) in enumerate(spans):
                own = [place for place in agreeing[a:b] if place >= 0]
                if places[word] < 0 and 2 * len(own) >= b - a:
                    places[word] = own[(len(own) - 1) // 2]
        return places

    def _compare(self, text: bytes, start: int) -> list[int]:
        """For each byte of the text its place in the stream near `start`, or -1."""
        slack, places = _WINDOW + len(text) // 4, [-1] * len(text)
        first = max(start - slack, 0)
        nearby = self._stream[first : max(start + len(text) + slack, 0)]
        blocks = SequenceMatcher(None, text, nearby, autojunk=False).get_matching_blocks()
        blocks = [block for block in blocks if block.size >= _LEAST_STRETCH]
        if 3 * sum(block.size for block in blocks) < 2 * len(text):
            blocks = [block for block in blocks if block.size >= _SURE_STRETCH]
        for ours, theirs, size in blocks:
            places[ours : ours + size] = range(first + theirs, first + theirs + size)
        return places

    def contents(self) -> Contents:
        return {
            "output.stream": np.frombuffer(self._stream, np.uint8),
            "output.lengths": self._lengths,
            "output.sizes": self._sizes,
            "output.tags": self._tags,
            "output.names": self._names,
        }

    @classmethod
    def restore(cls, stored: Stored) -> "Output":
        names = stored.strings("output.names")
        lengths, sizes = (stored.integers(f"output.{x}", 2**31) for x in ("lengths", "sizes"))
        if sizes.sum() != len(lengths):
            raise damaged("output.sizes is out of range")
        stream = stored.signed_bytes("output.stream", int(lengths.sum())).tobytes()
        tags = stored.integers("output.tags", len(names), len(lengths))
        return cls(stream, lengths, sizes, tags, names)
