"""A project as experiments see it: what training may use, within bounds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from random import Random

import numpy as np

from annotator.lab.files import genre_in, numbered
from annotator.lab.stored import spot_checks, stored_models
from annotator.starting.borrowing import borrowed_sentences
from corpora import ledger, lexicon, models, search, versions
from corpora.helpers import helpers_of
from corpora.models import Project, Token
from corpora.projects import visible_documents
from corpora.reading import CHECKED_COLUMNS, READY, accepted_tags, as_checked, by_sentence
from taggers.arrays import Ints
from taggers.holding_out import checked_words
from taggers.lab.corpus import (
    Census,
    Corpus,
    Document,
    helped,
    size_of,
    words_in,
)
from taggers.progress import Progress
from taggers.sentence import Sentence, word_count

# With these, one training of the default model stays within a few minutes and a gigabyte.
MOST_CHECKED, MOST_UNTAGGED = 250_000, 300_000
# Samples are made of runs of this many sentences, each of which is one query.
_RUN = 50
# Review asks for doubtful words, so the sentences that it happens to finish are short and hard.
# Longer ones were read through, and so was a document that is checked to this share.
_READ_THROUGH_WORDS, _READ_THROUGH_SHARE = 8, 0.9
BORROWED = "(borrowed)"

Rows = Mapping[int, models.Document]
Placed = list[tuple[int, Sentence]]  # with the id of their document


def _rows(project: Project) -> dict[int, models.Document]:
    return visible_documents(project.pk).order_by("pk").in_bulk()


def _empty(rows: Rows) -> dict[int, Document]:
    uses = Counter[str]()
    return {
        pk: Document(numbered(x.name, uses), genre_in(x.metadata), []) for pk, x in rows.items()
    }


class _Sampler:
    def __init__(self, project: Project, progress: Progress) -> None:
        self._accepted, self._progress = accepted_tags(project.pk), progress
        self.left_some = False

    def read(self, sentence_ids: Sequence[int], most: int) -> Placed:
        """All of them, or runs from all over that have about `most` words, in their order."""
        starts, runs = list(range(0, len(sentence_ids), _RUN)), {}
        Random(0).shuffle(starts)
        for start in starts:
            if most <= 0:
                self.left_some = True
                break
            self._progress(0)
            tokens = Token.objects.filter(sentence__in=sentence_ids[start : start + _RUN])
            groups = by_sentence(tokens, *CHECKED_COLUMNS, "sentence__document_id")
            runs[start] = [(rows[0][-2], as_checked(rows, self._accepted)) for rows in groups]
            most -= sum(len(sentence.forms) for _, sentence in runs[start])
        return [placed for start in sorted(runs) for placed in runs[start]]


def _sentence_ids(project: Project, *, gold: bool) -> list[tuple[int, int]]:
    """Each with its document's id."""
    own = models.Sentence.objects.filter(READY, document__project=project)
    ordered = own.filter(document__upload__gold=gold).order_by("document_id", "position")
    return list(ordered.values_list("pk", "document_id"))


def _gathered(
    placed: Iterable[tuple[int, Sentence]], empty: Mapping[int, Document]
) -> list[Document]:
    sentences: defaultdict[int, list[Sentence]] = defaultdict(list)
    for pk, sentence in placed:
        sentences[pk].append(sentence)
    return [empty[pk]._replace(sentences=own) for pk, own in sentences.items() if pk in empty]


def _checked(project: Project, rows: Rows, sampler: _Sampler) -> list[Document]:
    """Gold, decided and borrowed sentences. Gold has at least half of the room."""
    room = MOST_CHECKED - min(ledger.totals(project.pk).gold, MOST_CHECKED // 2)
    decisions = project.decisions.filter(token__state=Token.State.DECIDED)
    touched = set(decisions.values_list("token__sentence", flat=True))
    ids = [pk for pk, _ in _sentence_ids(project, gold=False) if pk in touched] if touched else []
    decided = [x for x in sampler.read(ids, room) if checked_words(x[1])]
    room = MOST_CHECKED - sum(len(sentence.forms) for _, sentence in decided)
    gold = sampler.read([pk for pk, _ in _sentence_ids(project, gold=True)], room)
    read = {pk for pk, x in rows.items() if x.tally.decided >= _READ_THROUGH_SHARE * x.tally.words}
    whole = [x for x in gold if checked_words(x[1])]
    picked: Placed = []
    for pk, sentence in decided:
        fair = pk in read or len(sentence.forms) >= _READ_THROUGH_WORDS
        (whole if fair else picked).append((pk, sentence))
    empty = _empty(rows)
    documents = _gathered(whole, empty)
    documents += [document._replace(picked=True) for document in _gathered(picked, empty)]
    loan, room = borrowed_sentences(project), MOST_CHECKED - words_in(documents)
    if loan and room > 0:
        loan = loan[:: word_count(loan) // room + 1]
        documents.append(Document(BORROWED, "", loan, picked=True))
    return documents


def _untagged(project: Project, rows: Rows, sampler: _Sampler) -> list[Document]:
    """The genres share the room equally. What a small one leaves goes to the others."""
    empty, ids, sizes = _empty(rows), defaultdict[str, list[int]](list), Counter[str]()
    for pk, row in rows.items():
        sizes[empty[pk].genre] += row.tally.words - row.tally.gold
    for pk, document_id in _sentence_ids(project, gold=False):
        if document_id in empty:
            ids[empty[document_id].genre].append(pk)
    placed, room = [], MOST_UNTAGGED
    for done, genre in enumerate(sorted(ids, key=sizes.__getitem__)):
        own = sampler.read(ids[genre], room // (len(ids) - done))
        placed += [(pk, sentence.unchecked()) for pk, sentence in own]
        room -= sum(len(sentence.forms) for _, sentence in own)
    return _gathered(placed, empty)


def _census(project: Project, everything: bool) -> Census:
    copy, empty = search.current(project), _empty(_rows(project))
    numbers = {pk: number for number, pk in enumerate(empty)}
    tags = dict(project.tags.values_list("pk", "value"))

    def blocks() -> Iterator[tuple[Ints, Ints, Ints]]:
        for block in copy.blocks:
            owners = [numbers.get(pk, -1) for pk in block.documents.tolist()]
            documents = np.repeat(owners, block.sizes)
            kept = block.words() if everything else block["state"] != Token.State.MACHINE
            kept &= documents >= 0
            yield documents[kept], block["form"][kept], np.searchsorted(used, block["tag"][kept])

    used = np.array(sorted({n for block in copy.blocks for n in np.unique(block["tag"]).tolist()}))
    names = [tags.get(pk, "") for pk in used.tolist()]
    return Census(list(empty.values()), list(copy.forms.words), names, blocks)


def corpus_of(project: Project, progress: Progress, *, sentences: bool) -> tuple[Corpus, str]:
    """With its size in words. Without `sentences` it has only its census."""
    corpus = Corpus([], recipe=versions.recipe_of(project), census=partial(_census, project))
    if not sentences:
        tally = ledger.totals(project.pk)
        return corpus, f"{tally.words:,} words, {tally.gold + tally.decided:,} of them checked"
    rows, sampler = _rows(project), _Sampler(project, progress)
    corpus = corpus._replace(
        checked=_checked(project, rows, sampler),
        untagged=_untagged(project, rows, sampler),
        word_list=lexicon.word_list(project),
        models=stored_models(project),
        spot_checks=spot_checks(project),
    )
    size = size_of(corpus) + " (a sample)" * sampler.left_some
    return helped(corpus, helpers_of(project), progress), size
