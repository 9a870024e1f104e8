"""Dividing a corpus into what is learned from and what is tested on.

Only fully tagged sentences that were not picked for being hard are tested on, and no copy of one
is learned from. Each function raises ModelError if there is too little for both sides.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from taggers.crossing import FOLDS, deal
from taggers.holding_out import checked_words, is_fully_tagged
from taggers.lab.corpus import Corpus, Document, sentences_of, words_in
from taggers.model_file import ModelError
from taggers.sentence import Sentence

_NOTHING_TO_TEST = (
    "There is nothing to test on: that takes sentences in which every word is checked, "
    "such as gold data. Words that review has picked out are harder than running text."
)


class Split(NamedTuple):
    learn_from: list[Sentence]
    test_on: list[Document]  # of fully tagged sentences
    copies: int = 0  # sentences that are not learned from because they repeat a tested one


def testable(documents: Sequence[Document]) -> list[Document]:
    """The documents with only the sentences that may be tested on."""
    whole = (
        document._replace(sentences=list(filter(is_fully_tagged, document.sentences)))
        for document in documents
        if not document.picked
    )
    if not (found := [document for document in whole if document.sentences]):
        raise ModelError(_NOTHING_TO_TEST)
    return found


def holding_out(test_on: list[Document], others: Sequence[Document]) -> Split:
    """Test on some documents, and learn from what the others have besides."""
    tested = sentences_of(test_on)
    texts, own = {tuple(s.forms) for s in tested}, set(map(id, tested))
    rest = [sentence for sentence in sentences_of(others) if id(sentence) not in own]
    learn_from = [sentence for sentence in rest if tuple(sentence.forms) not in texts]
    if not any(map(checked_words, learn_from)):
        raise ModelError("There is nothing to learn from besides the sentences that are tested on.")
    return Split(learn_from, test_on, len(rest) - len(learn_from))


def _dealt(documents: list[Document], folds: int) -> list[list[Document]]:
    """The documents' sentences in folds, each of which has its share of each genre."""
    genres: dict[str, list[Document]] = {}
    for document in documents:
        genres.setdefault(document.genre, []).append(document)
    parts: list[list[Document]] = [[] for _ in range(folds)]
    # Each genre starts at another fold, or all tiny ones would land in the first.
    for start, alike in enumerate(genres.values()):
        turns = iter(deal(sentences_of(alike), folds))
        for document in alike:
            own: dict[int, list[Sentence]] = {}
            for sentence in document.sentences:
                own.setdefault((start + next(turns)) % folds, []).append(sentence)
            for fold, sentences in own.items():
                parts[fold].append(document._replace(sentences=sentences))
    return list(filter(None, parts))


def fixed_split(corpus: Corpus) -> Split:
    """Tests on the corpus's test text, or else on a quarter of each genre, in five long runs."""
    if corpus.test:
        return holding_out(testable(corpus.test), corpus.checked)
    return holding_out(_dealt(testable(corpus.checked), FOLDS)[0], corpus.checked)


def k_fold(corpus: Corpus, folds: int) -> list[Split]:
    """Tests every sentence once. The corpus's test text is not used."""
    return [holding_out(part, corpus.checked) for part in _dealt(testable(corpus.checked), folds)]


def leave_out(corpus: Corpus, key: Callable[[Document], str], most: int) -> list[Split]:
    """Tests the documents of each key, such as a name or a genre, on what the others teach.

    More than `most` keys are dealt into that many groups of about equal size.
    """
    documents, sizes = testable(corpus.checked), Counter[str]()
    for document in documents:
        sizes[key(document)] += words_in([document])
    groups: list[set[str]] = [set() for _ in range(min(most, len(sizes)))]
    loads = [0] * len(groups)
    for name, size in sizes.most_common():
        lightest = loads.index(min(loads))
        groups[lightest].add(name)
        loads[lightest] += size
    return [
        holding_out(
            [document for document in documents if key(document) in group],
            [document for document in corpus.checked if key(document) not in group],
        )
        for group in groups
    ]
