"""The treebanks as corpora for the laboratory, read as `tagsift lab` reads files."""

import re
from functools import cache

from annotator.lab.files import Reader
from taggers.lab.corpus import Corpus, Document
from tests.support import SHARED

# What finds a document's name in a sentence's id, where the files mark no documents.
DOCUMENTS = {"nl": r"^[^.\\]+", "es": r"^(.+)-s\d", "en-spoken": r"^[^.]+"}
# What finds the genre in a document's name. Lassy's and D-Coi's names start with a text type.
GENRES = {"en": r"^[a-z]+", "nl": r"^(.+)-\d+$"}


@cache
def documents(name: str, part: str) -> list[Document]:
    """`part` is train, test or, for en, dev."""
    genre, document = (re.compile(x[name]) if name in x else None for x in (GENRES, DOCUMENTS))
    reader = Reader(genre_pattern=genre, document_pattern=document)
    return reader.checked([SHARED / "data" / name / f"{part}.conllu"])


def treebank(name: str, test: str | None = "test") -> Corpus:
    """Without `test`, a fixed split holds out a quarter of the training file."""
    return Corpus(documents(name, "train"), documents(name, test) if test else ())
