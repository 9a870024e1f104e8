"""Random queries, beside a matcher that tries every way to match.

A made-up pattern is its text and a function. The function takes a sentence and a set of
(position, target) states, and gives the states after the pattern.
"""

import random
import re
from contextlib import suppress

import numpy as np
import pytest

from corpora.reading import by_sentence
from corpora.search import QueryError, matching, search
from corpora.search.columns import SPACED, Block, Piece
from corpora.search.patterns import ANYTHING, Edge, Series, Value, Word
from corpora.search.values import Allowance, Comparison
from tests.corpora.search.texts import DOUBTFUL, add

FORMS = ["a", "b", "A", "ab", "c"]
EXPRESSIONS = ["a", "b", "a.*", "a|c", "[^a]", ".", "a?b", "\\w\\w"]
COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None), "{2}": (2, 2), "{1,3}": (1, 3)}
COUNTS |= {"{2,}": (2, None), "{0,6}": (0, 6), "{,2}": (0, 2), "{3,12}": (3, 12), "{0}": (0, 0)}
CROSSES_SENTENCES = re.compile(r"</s>\)* \(*(@|\[|<s>)|\]\)* \(*<s>")


def condition(chance, depth):
    kind = chance.choice("===&|!" if depth else "=")
    if kind == "=":
        column, expression = chance.randrange(2), chance.choice(EXPRESSIONS)
        flag, flags = chance.choice([("", 0), ("%c", re.IGNORECASE)])
        text = f'{("word", "lemma")[column]}="{expression}"{flag}'
        return text, lambda word: bool(re.fullmatch(expression, word[column], flags))
    (left, first), (right, second) = condition(chance, depth - 1), condition(chance, depth - 1)
    if kind == "!":
        return f"!{left}", lambda word: not first(word)
    combine = all if kind == "&" else any
    return f"({left} {kind} {right})", lambda word: combine([first(word), second(word)])


def word(chance):
    text, holds = condition(chance, 2) if chance.random() < 0.7 else ("", lambda word: True)
    marked = chance.random() < 0.2
    return f"{'@' * marked}[{text}]", lambda words, states: {
        (at + 1, at if marked else target)
        for at, target in states
        if at < len(words) and holds(words[at])
    }


def repeated(chance, text, once):
    sign, (least, most) = chance.choice(list(COUNTS.items()))

    def run(words, states):
        for _ in range(least):
            states = once(words, states)
        reached = states
        for _ in range(len(words) if most is None else most - least):
            states = once(words, states) - reached
            reached = reached | states
        return reached

    return f"({text}){sign}", run


def pattern(chance, depth):
    kind = chance.choice("wwrrsss|<>" if depth else "w")
    if kind == "w":
        return word(chance)
    left, first = pattern(chance, depth - 1)
    if kind == "r":
        return repeated(chance, left, first)
    if kind == "<":
        return f"<s> {left}", lambda words, states: first(words, {s for s in states if not s[0]})
    if kind == ">":
        return f"{left} </s>", lambda words, states: {
            state for state in first(words, states) if state[0] == len(words)
        }
    right, second = pattern(chance, depth - 1)
    if kind == "s":
        return f"{left} {right}", lambda words, states: second(words, first(words, states))
    return f"({left} | {right})", lambda words, states: first(words, states) | second(words, states)


def expected(sentences, run):
    """Each hit, after the words to its left and those to its right."""
    for words in sentences:
        covered, ids, folded = 0, [w[2] for w in words], [w[0].casefold() for w in words]
        for start in range(len(words)):
            stop, target = max(run(words, {(start, -1)}), default=(0, -1))
            if stop > max(start, covered):
                covered = stop
                hit = (ids[start:stop], ids[max(target, start)])
                yield {"text": 0, "left": folded[:start][::-1][:3], "right": folded[stop:][:3]}, hit


@pytest.mark.parametrize(("seed", "block_slots"), [(1, 2**16 - 1), (2, 40)])
def test_random_queries_find_what_trying_every_way_finds(project, monkeypatch, seed, block_slots):
    monkeypatch.setattr("corpora.search.columns.BLOCK_SLOTS", block_slots)
    chance, with_hits = random.Random(seed), 0
    lengths = [1, 2, 25, *(chance.randint(1, 10) for _ in range(9))]
    texts = [["/".join(chance.choices(FORMS, k=2)) for _ in range(length)] for length in lengths]
    add(project, *map(" ".join, texts))
    sentences = list(by_sentence(project.tokens.all(), "form", "lemma", "id"))
    for _ in range(300):
        (query, run), order = pattern(chance, 3), chance.choice(["text", "left", "right"])
        hits = [hit for _, hit in sorted(expected(sentences, run), key=lambda row: row[0][order])]
        if not CROSSES_SENTENCES.search(query):
            found = search(project, query, doubtful=DOUBTFUL, order=order)
            assert found.hits(0, 999) == hits, query
            with_hits += bool(hits)
    assert with_hits > 150


def test_a_chunk_can_be_longer_than_a_usual_block():
    bonds = np.tile([SPACED] * 9 + [0], 7000)
    block = Block({0: Piece(0, 0, {"bond": bonds}, 0, len(bonds))})
    last_two = Series([Word(ANYTHING), Word(ANYTHING, is_target=True), Edge("end")])
    found = matching.find(last_two, block, {ANYTHING: Block.words}, Block.words)
    assert [column[-1] for column in found] == [69_997, 69_999, 69_998]


def test_one_pass_over_the_vocabulary_finds_what_matching_each_word_finds():
    chance, words = random.Random(3), ["", "a", "b", "ab", "A", "é", "a b", "-", "1", "aa", "]"]
    bits = [*"ab.*+?|()[]^$-", "[^a]", "[^]a]", "[\\b-z]", "[[:space:]]", "{2}", "{e<=1}", "(?i)"]
    bits += ["\\w", "\\W", "\\s", "\\S", "\\D", "\\P{L}", "\\n", "\\A", "\\Z", "\\1", "(?<!.)"]
    compared = 0
    for _ in range(2000):
        text = "".join(chance.choices(bits, k=chance.randint(1, 4)))
        comparison = Comparison(Value(text, any_accents=chance.random() < 0.2), Allowance())
        with suppress(QueryError):
            each = comparison.among(words).tolist()
            assert comparison.among_lines("\n".join(words)).tolist() == each, text
            compared += any(each)
    assert compared > 300
