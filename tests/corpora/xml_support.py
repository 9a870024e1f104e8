"""What the tests of TEI and FoLiA share: editing passages as correctors do, and validating."""

import difflib
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import folia.main as folia
from lxml import etree

from corpora.formats import open_bytes
from corpora.formats.base import Cut, Passage, Remark
from taggers.sentence import Multiword, Sentence, Writing
from taggers.tokeniser import Tokeniser
from tests.support import SHARED

FILES = SHARED / "formats"


def opened(text, **settings):
    return open_bytes("file.xml", text.encode() if isinstance(text, str) else text, settings)


def xpos(value):
    return f"\t{value}\t"


def column(passages, name):
    return [value for passage in passages for value in getattr(passage, name)]


def sentences(passages):
    return ["|".join(passage.forms) for passage in passages]


def changed_lines(before, after):
    lines = difflib.unified_diff(before.decode().splitlines(), after.decode().splitlines())
    return [line[0] + line[1:].strip() for line in list(lines)[2:] if line[0] in "+-"]


@cache
def contracting_tokeniser():
    """It knows that `del` is `de` and `el`."""
    writing = Writing([True] * 3, [Multiword(0, 2, "del")])
    return Tokeniser.learn([Sentence(["de", "el", "mar"], [None] * 3, [None] * 3, writing)] * 5)


@cache
def _folia_schema():
    return etree.RelaxNG(folia.relaxng())


def assert_valid_folia(data):
    """The schema, and the library's checks of declarations, references, text and offsets."""
    _folia_schema().assertValid(etree.fromstring(data))
    document = folia.Document(string=data, autodeclare=False, textvalidation=True)
    assert not document.textvalidationerrors
    return document


@dataclass
class Word:
    form: str
    tag: str | None
    lemma: str | None
    space: bool
    locator: int
    starts: Passage | None = None
    multiword: tuple[int, str] | None = None
    is_in_multiword: bool = False
    remark: Remark | None = None


class Editor:
    """Edits a file's words as the review screen does. Each edit returns the objection, if any."""

    def __init__(self, source, tokeniser=None):
        self.source, self.words = source, []
        for p in source.read(tokeniser):
            words = list(map(Word, p.forms, p.tags, p.lemmas, p.spaces, p.locators))
            words[0].starts = p
            for start, end, form in p.multiwords:
                words[start].multiword = end - start, form
                for word in words[start:end]:
                    word.is_in_multiword = True
            self.words += words

    def __getitem__(self, form):
        return self.words[self._at(form)]

    def _at(self, word):
        return word if isinstance(word, int) else [w.form for w in self.words].index(word)

    def _objection(self, kind, at):
        return self.source.objection(Cut(kind, self.words[at - 1].locator, self.words[at].locator))

    def split(self, word, offset):
        old = self.words[at := self._at(word)]
        if reason := self.source.objection(Cut("split_word", old.locator, old.locator)):
            return reason
        left, right = old.form[:offset], old.form[offset:]
        spaced = left[-1].isspace() or right[0].isspace()
        self.words[at : at + 1] = [
            Word(left.strip(), None, None, spaced, old.locator, old.starts),
            Word(right.strip(), None, None, old.space, old.locator),
        ]
        return None

    def join(self, word):
        """To the word before it."""
        if reason := self._objection("join_words", at := self._at(word)):
            return reason
        left, right = self.words[at - 1 : at + 1]
        form = left.multiword[1] if left.multiword else left.form + " " * left.space + right.form
        joined = Word(form, None, None, right.space, left.locator, left.starts)
        self.words[at - 1 : at + 1] = [joined]
        return None

    def split_sentence(self, word):
        if not (reason := self._objection("split_sentence", at := self._at(word))):
            self.words[at].starts = Passage([], [], [], [], [])
        return reason

    def join_sentences(self, word):
        if not (reason := self._objection("join_sentences", at := self._at(word))):
            self.words[at].starts = None
        return reason

    def edit_at_random(self, random):
        at = random.randrange(len(self.words))
        word, before = self.words[at], self.words[at - 1]
        kind = random.choice(["split", "join", "sentence", "annotate"])
        if kind == "annotate":
            word.tag = xpos(random.choice(["N(soort,mv,basis)", "WW(pv,tgw,ev)", "<&\"'>", "ĳ"]))
            word.lemma = random.choice(["a&b", "'t", "ж", word.lemma])
        elif word.is_in_multiword or before.is_in_multiword:
            if before.multiword and before.multiword[0] == 2:
                self.join(at)
        elif kind == "split" and len(word.form) > 1:
            self.split(at, random.randrange(1, len(word.form)))
        elif kind == "join" and not word.starts:
            self.join(at)
        elif kind == "sentence" and at:
            starts = [n for n, w in enumerate(self.words) if n and w.starts]
            at = random.choice([at, *starts[:1], *random.sample(starts, len(starts[:1]))])
            if not self.words[at].starts:
                self.split_sentence(at)
            elif self.words[at].starts.starts_document is None:
                self.join_sentences(at)

    def passages(self):
        bounds = [*(n for n, word in enumerate(self.words) if word.starts), len(self.words)]
        return [self._passage(self.words[a:b]) for a, b in pairwise(bounds)]

    def _passage(self, words):
        names = ("form", "tag", "lemma", "space", "locator")
        return replace(
            words[0].starts,
            **{f"{name}s": [getattr(word, name) for word in words] for name in names},
            multiwords=[
                Multiword(n, n + word.multiword[0], word.multiword[1])
                for n, word in enumerate(words)
                if word.multiword
            ],
            remarks=[word.remark for word in words] if words[0].remark else None,
        )

    def written(self):
        """The export, which must read as what was exported."""
        passages = self.passages()
        data = self.source.write(passages)
        settings = {k: v for k, v in self.source.settings.items() if v != "none"}
        again = open_bytes("again.xml", data, settings).read()
        # A tokeniser leaves out zero-width spaces, which FoLiA's words must have.
        read = [sentence.replace("\u200b", "") for sentence in sentences(again)]
        assert read == sentences(passages), set(read) ^ set(sentences(passages))
        for name in ("tags", "lemmas", "spaces", "multiwords"):
            rows = zip(column(again, name), column(passages, name), strict=True)
            wrong = [(n, *row) for n, row in enumerate(rows) if row[1] not in (None, row[0])]
            assert not wrong, (name, wrong, data.decode(errors="replace"))
        return data
