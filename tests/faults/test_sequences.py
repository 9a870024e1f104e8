"""Any sequence of decisions, splits, joins and undos does what a simple model of the text does."""

from dataclasses import dataclass, field
from itertools import pairwise

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from corpora.formats import open_bytes
from corpora.models import Token
from corpora.reading import by_sentence
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_tagged_text,
    assert_tallies_match_a_recount,
    exported,
)

TEXT = [{"abcd": 0.3, "ef": 0.01, "ghi": 0.6}, {"jk": 0.2, "lmn": 0.05}]


@dataclass(eq=False)
class Word:
    form: str
    space_after: bool = True
    machine: tuple = (None, "")
    decisions: list = field(default_factory=list)

    @property
    def seen(self):
        tag, lemma = self.decisions[-1][:2] if self.decisions else self.machine
        state = Token.State.DECIDED if self.decisions else Token.State.MACHINE
        return self.form, self.space_after, tag, lemma, state


class Text:
    """The model. Each act gives how to undo it, or None if it is refused; an undo, if it works."""

    def __init__(self):
        self.words = [Word(form, machine=(NOUN, form)) for sentence in TEXT for form in sentence]
        self.starts = {0, len("".join(TEXT[0]))}  # Offsets at which sentences start.

    def offset(self, word):
        return sum(len(w.form.replace(" ", "")) for w in self.words[: self.words.index(word)])

    def starts_sentence(self, word):
        return self.offset(word) in self.starts

    def sentences(self):
        firsts = [i for i, word in enumerate(self.words) if self.starts_sentence(word)]
        return [[w.seen for w in self.words[a:b]] for a, b in pairwise([*firsts, None])]

    def decide(self, word, tag, lemma):
        word.decisions.append(decision := (tag, lemma, object()))
        return lambda: (
            word in self.words and word.decisions[-1] is decision and word.decisions.pop()
        )

    def _swap(self, old, new):
        first = self.words.index(old[0]) if old[0] in self.words else 0
        if self.words[first : first + len(old)] != old or any(map(self.starts_sentence, old[1:])):
            return False
        self.words[first : first + len(old)] = new
        return True

    def replace(self, old, new):
        return self._swap(old, new) and (lambda: self._swap(new, old))

    def _mark(self, word, starts):
        if word not in self.words[1:] or self.starts_sentence(word) == starts:
            return False
        self.starts ^= {self.offset(word)}
        return True

    def mark(self, word, starts):
        return self._mark(word, starts) and (lambda: self._mark(word, not starts))


def act(text, screen, tokens, kind, place, number):
    """Do it to both. Gives the answer, and what the model gives."""
    word, token = text.words[place], tokens[place]
    if kind == "decide":
        choice = [NOUN, VERB, ADJ][number % 3], f"lemma{number // 3}"
        return screen.decide(token, *choice), text.decide(word, *choice)
    if kind == "split_word":
        cut = number % len(word.form)
        left, right = word.form[:cut], word.form[cut:]
        new = [
            Word(left.strip(), " " in left[-1:] + right[0]),
            Word(right.strip(), word.space_after),
        ]
        if " " in new[0].form + new[1].form:  # Each space that is typed cuts.
            return act(text, screen, tokens, "decide", place, number)
        answer = screen.edit(token, kind, parts=f"{left} {right}")
        return answer, cut and text.replace([word], new)
    if kind == "join_words":
        other = text.words[(place + 1) % len(tokens)]
        new = Word(word.form + " " * word.space_after + other.form, other.space_after)
        answer = screen.edit(token, kind, other=tokens[(place + 1) % len(tokens)].pk)
        return answer, text.replace([word, other], [new])
    return screen.edit(token, kind), text.mark(word, kind == "split_sentence")


def assert_same(project, text):
    columns = ("form", "space_after", "tag__value", "lemma", "state")
    stored = by_sentence(project.tokens, *columns)
    assert [[row[:-1] for row in rows] for rows in stored] == text.sentences()


def assert_export_is_right(project, text):
    lines = [block.splitlines() for block in exported(project).decode().strip().split("\n\n")]
    rows = [[line.split("\t") for line in block if line[0] != "#"] for block in lines]
    found = [[(r[1], "SpaceAfter=No" not in r[9], r[3], r[2]) for r in block] for block in rows]
    assert found == [
        [(form, space, (tag or "_").split()[0], lemma or "_") for form, space, tag, lemma, _ in s]
        for s in text.sentences()
    ]
    assert len(open_bytes("a.conllu", exported(project)).read()) == len(found)


KINDS = ["decide", "split_word", "join_words", "split_sentence", "join_sentences", *["undo"] * 3]
STEPS = st.tuples(st.sampled_from(KINDS), st.integers(0, 7), st.integers(0, 5), st.booleans())


@pytest.fixture
def words(project):
    return add_tagged_text(project, TEXT)


@settings(
    max_examples=8,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # Shrinking takes minutes, and a failure names its steps anyway.
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(steps=st.lists(STEPS, min_size=12, max_size=16))
def test_any_sequence_of_acts_gives_what_the_model_gives(project, words, alice, steps):
    text, done, original = Text(), [], exported(project)
    with transaction.atomic():
        for kind, place, number, is_retried in steps:
            if kind != "undo":
                order = ("sentence__position", "position")
                tokens = list(project.tokens.order_by(*order))
                place %= len(tokens)
                answer, undo = act(text, alice, tokens, kind, place, number)
                if undo:
                    done.append((tokens[place], answer, undo))
                works = bool(undo)
            elif done:
                token, old, undo = entry = done[-1 - place % len(done)]
                answer = alice.undo(token, old, "undo" if "alike" in old.json() else "unedit")
                if works := bool(undo()):
                    done.remove(entry)
            else:
                continue
            assert (answer.status_code == 200) == works, answer.json()
            if is_retried:
                sent = answer.wsgi_request
                assert (
                    alice.client.post(sent.path, sent.POST.dict()).status_code == answer.status_code
                )
            assert_same(project, text)
        assert_tallies_match_a_recount(project)
        assert_export_is_right(project, text)
        assert done or exported(project) == original
        transaction.set_rollback(True)
