"""Reading CQL."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, Tree, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError

from corpora.search.patterns import (
    ANYTHING,
    AllOf,
    AnyOf,
    Compares,
    Condition,
    Edge,
    Either,
    Has,
    Not,
    Pattern,
    Query,
    QueryError,
    Repeat,
    Series,
    Value,
    Word,
    excerpt,
)

MAX_REPEAT = 1000
MAX_DEPTH = 50
MAX_CONDITIONS = 300

_GRAMMAR = r"""
    start: either within* ";"?
    ?either: series ("|" series)*
    ?series: repeat+
    ?repeat: atom | atom (SIGN | COUNT)
    ?atom: word | "@" word -> target | "(" either ")" | START -> edge | END -> edge
    word: "[" any_of? "]" | value
    ?within: "within" ("s" | START | "<" "s" "/" ">") -> anywhere
           | "within" "<" "doc" documents? "/"? ">" -> document
    documents: any_of+

    ?any_of: all_of ("|" all_of)*
    ?all_of: test ("&" test)*
    ?test: NAME OPERATOR (value | NUMBER) -> compare | "!" test -> negate | "(" any_of ")"
    value: QUOTED FLAGS?

    START: /<s\s*>/
    END: /<\/s\s*>/
    SIGN: "?" | "*" | "+"
    COUNT: /\{\s*(\d+\s*(,\s*\d*\s*)?|,\s*\d+\s*)\}/
    NAME: /\w[\w.:-]*/ | /(\w+\.)?`[^`]+`/
    OPERATOR: /!==|==|!=|<=|>=|[=<>]/
    NUMBER: /(\d*[.,])?\d+%?/
    FLAGS: /%\w+/
    QUOTED: /"(\\.|[^"\\])*"/s | /[“”„](\\.|[^“”"\\])*[“”"]/s
          | /'(\\.|[^'\\])*'/s | /[‘’‚](\\.|[^‘’\\])*[‘’]/s
    %ignore /\s+/
"""
# Built at import, which spares the first search 40 ms.
_PARSER = Lark(_GRAMMAR, parser="lalr")
_SIGNS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_QUOTES = "\"“”„'‘’‚"
# The first of these that the parser could go on with is the likeliest to be missing.
_MISSING = {
    "OPERATOR": 'an operator and a value, as in [word="house"]',
    "NUMBER": 'a value in quotes, as in [word="house"]',
    "DOC": '<doc …/>, as in within <doc genre="news"/>',
    "LESSTHAN": '<doc …/>, as in within <doc genre="news"/>',
    "MORETHAN": "/> to close <doc",
    "NAME": 'an attribute, as in [lemma="house"]',
    "RSQB": "] to close the word, or & or | before another condition",
    "RPAR": ") to close the group",
    "LSQB": 'a word, such as "house" or [tag="NOUN"]',
}


def _where(token: Token) -> str:
    return f"character {(token.start_pos or 0) + 1}"


def _probability(name: Token, text: str) -> float:
    if number := re.fullmatch(r"((?:\d*[.,])?\d+)(%?)", text.strip()):
        probability = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if probability <= 1:
            return probability
    raise QueryError(f"Compare {name} ({_where(name)}) with a number from 0 to 1, or a percentage.")


def _of_document(condition: Condition) -> Condition:
    """Inside <doc/>, attributes are the document's."""
    match condition:
        case Has(attribute, value):
            return Has(attribute if attribute.startswith("doc.") else f"doc.{attribute}", value)
        case Not(inner):
            return Not(_of_document(inner))
        case AllOf(conditions) | AnyOf(conditions):
            return type(condition)([_of_document(inner) for inner in conditions])
    raise QueryError('Metadata is compared as text, as in <doc year="19.."/>.')


@v_args(inline=True)
class _Meaning(Transformer[Token, Query]):
    def start(self, pattern: Pattern, *within: Condition) -> Query:
        return Query(pattern, AllOf(list(within)))

    def either(self, *options: Pattern) -> Pattern:
        return Either(list(options))

    def series(self, *parts: Pattern) -> Pattern:
        for left, right in pairwise(parts):
            if left == Edge("end") and isinstance(right, Word | Edge) and right != left:
                raise QueryError("Nothing can follow </s>: a match stays inside one sentence.")
            if right == Edge("start") and isinstance(left, Word):
                raise QueryError("Nothing can precede <s>: a match stays inside one sentence.")
        return Series(list(parts))

    def repeat(self, pattern: Pattern, count: Token) -> Pattern:
        if count in _SIGNS:
            return Repeat(pattern, *_SIGNS[count])
        numbers = [int(n.strip()[:9]) if n.strip() else None for n in count[1:-1].split(",")]
        least, most = numbers[0] or 0, numbers[-1]
        if max(least, most or 0) > MAX_REPEAT:
            raise QueryError(f"The count at {_where(count)} is above {MAX_REPEAT}, the limit.")
        if most is not None and most < least:
            raise QueryError(f"In {count} at {_where(count)}, the smaller number must come first.")
        return Repeat(pattern, least, most)

    def target(self, word: Word) -> Pattern:
        return replace(word, is_target=True)

    def edge(self, mark: Token) -> Pattern:
        return Edge("start" if mark.type == "START" else "end")

    def word(self, inside: Condition | Value = ANYTHING) -> Word:
        return Word(Has("word", inside) if isinstance(inside, Value) else inside)

    def anywhere(self, *_: Token) -> Condition:
        return ANYTHING

    def document(self, condition: Condition = ANYTHING) -> Condition:
        return _of_document(condition)

    def any_of(self, *conditions: Condition) -> Condition:
        return AnyOf(list(conditions))

    def all_of(self, *conditions: Condition) -> Condition:
        return AllOf(list(conditions))

    documents = all_of

    def negate(self, condition: Condition) -> Condition:
        return Not(condition)

    def compare(self, name: Token, operator: Token, value: Value | Token) -> Condition:
        attribute = name.replace("`", "")
        if operator[0] in "<>":
            text = value.text if isinstance(value, Value) else value
            return Compares(attribute, str(operator), _probability(name, text))
        if not isinstance(value, Value):
            value = Value(str(value), is_literal=True)
        has = Has(attribute, replace(value, is_literal=True) if "==" in operator else value)
        return Not(has) if operator[0] == "!" else has

    def value(self, quoted: Token, flags: Token | None = None) -> Value:
        letters = set(flags[1:]) if flags else set()
        if flags and letters - set("cdl"):
            raise QueryError(
                f"{excerpt(flags)} at {_where(flags)} is no flag. Use %c to ignore case, "
                "%d to ignore accents, %l for literal text, or several, as in %cd."
            )
        return Value(quoted[1:-1], "l" in letters, "c" in letters, "d" in letters)


def _complaint(query: str, error: UnexpectedInput) -> str:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    place = len(query) if at_end else error.pos_in_stream or 0
    rest = query[place:]
    possible = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    if rest and rest[0] in _QUOTES and not isinstance(error, UnexpectedToken):
        return f"The quote at character {place + 1} is never closed: {excerpt(rest)}"
    if rest.startswith("{") and "COUNT" in possible:
        return f"The count at character {place + 1} should look like {{2}}, {{1,3}} or {{2,}}."
    missing = next((words for name, words in _MISSING.items() if name in possible), "its end")
    if at_end:
        return f"The query ends too soon. It needs {missing}."
    return f"At character {place + 1} the query has {excerpt(rest)} where it needs {missing}."


def _check_size(tree: Tree[Any]) -> None:
    level, conditions = [tree], 0
    for _ in range(MAX_DEPTH):
        conditions += sum(node.data in ("word", "compare") for node in level)
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        raise QueryError(f"The query is nested more than {MAX_DEPTH} deep.")
    if conditions > MAX_CONDITIONS:
        raise QueryError(
            f"The query has more than {MAX_CONDITIONS} words and conditions. "
            'A list of words fits in one, as in [lemma="house|home|flat"].'
        )


def _tree(query: str) -> Tree[Token]:
    try:
        tree = _PARSER.parse(query)
    except UnexpectedInput as error:
        raise QueryError(_complaint(query, error)) from None
    _check_size(tree)
    return tree


def _meaning(tree: Tree[Token]) -> Any:
    try:
        return _Meaning().transform(tree)
    except VisitError as error:
        raise error.orig_exc from None


def parse(query: str) -> Query:
    parsed: Query = _meaning(_tree(query))
    return parsed


class Written(NamedTuple):
    """A comparison, and where it stands in its query."""

    condition: Condition
    start: int
    stop: int


def comparisons(query: str) -> list[Written]:
    """Those about words, from left to right."""
    found = []
    for node in _tree(query).children[0].find_data("compare"):  # type: ignore[union-attr]
        first, *_, last = node.scan_values(lambda leaf: True)
        found.append(Written(_meaning(node), first.start_pos or 0, last.end_pos or 0))
    return sorted(found, key=lambda written: written.start)
