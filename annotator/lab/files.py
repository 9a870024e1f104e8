"""Reading files into a corpus for experiments. This needs no database."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path, PurePath

from corpora.formats import FormatError, Passage, Source, conllu, join_columns, open_files
from corpora.formats.base import TAG_COLUMNS, Settings
from corpora.formats.conllu_edits import SENT_ID
from corpora.formats.lexicon import read_word_list
from taggers.lab.corpus import Corpus, Document, sentences_of
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser

GENRE = "genre"
# Experiments hold all words in memory, and train on them many times.
MOST_WORDS = 1_000_000


def genre_in(metadata: dict[str, str]) -> str:
    return next((value for key, value in metadata.items() if key.lower() == GENRE), "")


def numbered(name: str, uses: Counter[str]) -> str:
    """With a number from its second use on."""
    uses[name] += 1
    return name if uses[name] == 1 else f"{name} ({uses[name]})"


def _found(pattern: re.Pattern[str] | None, text: str) -> str:
    """The first match, or its first group."""
    match = pattern.search(text) if pattern else None
    return (match[min(match.re.groups, 1)] or "") if match else ""


def _sentence_ids(source: Source, passages: list[Passage]) -> Iterator[str]:
    for sheet in conllu.sheets([source.conllu(passages)]):
        if sheet.words:
            yield next((m[1].strip() for m in map(SENT_ID.match, sheet.lines) if m), "")


@dataclass
class Reader:
    """Reads the files of one corpus, so that no two of its documents have the same name."""

    columns: Collection[str] = TAG_COLUMNS
    settings: Settings = field(default_factory=dict)
    genre_pattern: re.Pattern[str] | None = None  # finds the genre in a document's name
    document_pattern: re.Pattern[str] | None = None  # finds that name in a sentence's id
    most_words: int = MOST_WORDS  # of all files together
    _words: int = 0
    _filled: Collection[str] = ()
    _names: Counter[str] = field(default_factory=Counter)

    def _held(self, source: Source, passages: Iterator[Passage]) -> list[Passage]:
        held = []
        for passage in passages:
            self._words += len(passage.forms)
            if self._words > self.most_words:
                cause = (
                    f"that makes more than {self.most_words:,} words; use fewer, or --most-words"
                )
                raise FormatError(cause, file=source.name)
            held.append(passage)
        return held

    def _documents(self, source: Source, passages: list[Passage]) -> list[Document]:
        ids = _sentence_ids(source, passages) if self.document_pattern else iter(())
        found: dict[str, tuple[str, list[Sentence]]] = {}
        name, genre, file = "", "", PurePath(source.name).name
        for passage in passages:
            if not name or passage.starts_document is not None:
                name = numbered(passage.starts_document or file, self._names)
                genre = genre_in(passage.metadata)
            own = _found(self.document_pattern, next(ids, "")) or name
            kind = _found(self.genre_pattern, own) or genre
            found.setdefault(own, (kind, []))[1].append(passage.sentence())
        return [Document(name, *rest) for name, rest in found.items()]

    def checked(self, paths: Sequence[Path]) -> list[Document]:
        documents = []
        for source in chain.from_iterable(open_files(path, self.settings) for path in paths):
            passages = self._held(source, source.gold(self.columns))
            tags = (tag for passage in passages for tag in passage.tags)
            self._filled = join_columns(self._filled, source.name, tags)
            documents += self._documents(source, passages)
        return documents

    def untagged(self, paths: Sequence[Path], gold: Sequence[Sentence]) -> list[Document]:
        """Whatever annotation the files have is dropped."""
        sources = list(chain.from_iterable(map(open_files, paths)))
        tokeniser = Tokeniser.learn(gold if any(s.needs_tokeniser for s in sources) else [])
        return [
            document._replace(sentences=[s.unchecked() for s in document.sentences])
            for source in sources
            for document in self._documents(source, self._held(source, source.passages(tokeniser)))
        ]

    def corpus(
        self,
        checked: Sequence[Path],
        test: Sequence[Path] = (),
        untagged: Sequence[Path] = (),
        lexicon: Path | None = None,
    ) -> Corpus:
        documents = self.checked(checked)
        gold = sentences_of(documents)
        word_list = read_word_list(lexicon, gold) if lexicon else None
        return Corpus(documents, self.checked(test), self.untagged(untagged, gold), word_list)
