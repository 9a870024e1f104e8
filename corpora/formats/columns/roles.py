"""What each column holds, as its header says or its cells suggest."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from corpora.formats.base import clean
from corpora.formats.tables import Cells
from corpora.formats.tag_fields import column_for

ROLES = {
    "form": "Word",
    "lemma": "Lemma",
    "xpos": "Tag (the corpus's own, XPOS)",
    "upos": "Universal tag (UPOS)",
    "feats": "Features (FEATS)",
    "score": "The tagger's confidence",
    "analyses": "Tags with probabilities, from here on",
    "number": "Number of the word in its sentence",
    "head": "Number of its head",
    "relation": "Relation to its head",
    "space": "Whether a space follows",
    "sentence": "Sentence id",
    "paragraph": "Paragraph id",
    "document": "Document name",
    "metadata": "Metadata of the document",
    "state": "State, from an export",
    "doubt": "Doubt, from an export",
    "other": "Something else, which is kept",
}
TAG_ROLES = ("upos", "xpos", "feats")
REPEATABLE = ("metadata", "other")
METADATA_PREFIX = "meta::"
NO_LEMMA = ("", "_", "<unknown>")
# A header is looked for, and can be chosen, among this many rows.
HEADER_ROWS = 20
PROBABILITY = re.compile(r"[01][.,]\d+(?:[eE][-+]?\d+)?|\d[eE]-\d+|\d\.\d+[eE]-\d+")

_NAMES = {
    "form": "form forms word words token tokens wordform orth woord wort mot forme forma palabra",
    "lemma": "lemma lemmas lemmata lemme lema headword baseform",
    "xpos": "xpos xpostag pos tag tags postag postags partofspeech woordsoort wortart c5 c7",
    "upos": "upos upostag universalpos",
    "feats": "feats feat features morph morphology msd",
    "score": "score confidence conf prob probability",
    "number": "id index nr no n number position tokenid wordid tid",
    "head": "head headid headtokenid",
    "relation": "deprel dep rel relation",
    "space": "spaceafter",
    "sentence": "sentence sent sentenceid sentid sentenceno sentencenumber sid zin satz",
    "paragraph": "paragraph par paragraphid parid",
    "document": "document doc documentid docid textid file filename",
    "state": "state",
    "doubt": "doubt",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_FEATURES = re.compile(r"[\w\[\]]+=[^|=()]+(?:\|[\w\[\]]+=[^|=()]+)*|_")
_NUMERIC = re.compile(r"[\d.,\-]+")
_ANALYSIS = re.compile(rf"\S+(?: .+)? (?:{PROBABILITY.pattern})")


def _named(cell: str) -> str:
    if cell.strip().startswith(METADATA_PREFIX):
        return "metadata"
    return _ROLE_OF.get(re.sub(r"[\W_]", "", clean(cell).lower()), "other")


def find_header(rows: Sequence[Cells]) -> int | None:
    """Which row names the columns. A title or empty rows may stand above it."""
    is_first = True
    for index, row in enumerate(rows[:HEADER_ROWS]):
        cells = [cell.strip().lower() for cell in row if cell.strip()]
        roles = {_named(cell) for cell in cells} - {"other"}
        # `word NN word` and `tags NNS tag` are words with their annotation.
        if len({cell.removesuffix("s") for cell in cells}) == len(cells):
            if roles & {"form", "lemma"} and roles & set(TAG_ROLES):
                return index
            others = [cell for cell in row if cell.strip() and _named(cell) == "other"]
            alone = len(cells) == 1 and any(any(map(str.strip, later[1:])) for later in rows)
            if "form" in roles and (
                len(roles) > 1 or (is_first and not alone and not any(map(str.isupper, others)))
            ):
                return index
        is_first &= not cells
    return None


def _share(test: Callable[[str], object], values: Sequence[str]) -> float:
    return sum(bool(test(value)) for value in values) / max(len(values), 1)


def _counts_words(values: Sequence[str]) -> bool:
    """Whether these are 1, 2, 3 and so on, starting again at some point."""
    if not all(value.isdecimal() and len(value) < 10 for value in values):
        return False
    steps = pairwise([0, *map(int, values)])
    return values.count("1") > 1 and all(b in (1, a + 1) for a, b in steps)


def _is_score(value: str) -> bool:
    return value in ("0", "1") or bool(PROBABILITY.fullmatch(value))


def _like_lemmas(forms: Sequence[str], values: Sequence[str]) -> bool:
    pairs = [
        (f, v) for f, v in zip(forms, values, strict=True) if f.isalpha() and v not in NO_LEMMA
    ]
    alike = sum(f[:2].lower() == v[:2].lower() and (f == v or not v.isupper()) for f, v in pairs)
    return 3 * alike > len(pairs)


def _role_by_cells(cells: Sequence[str], forms: Sequence[str], before: Sequence[str]) -> str:
    """For a column after the word's, given the roles of those before it."""
    values = [cell for cell in cells if cell not in (*NO_LEMMA, "-")]
    if not values or "analyses" in before:
        return "other"
    if _share(_ANALYSIS.fullmatch, values) > 0.5:
        return "analyses"
    if before[-1] in ("lemma", *TAG_ROLES) and _share(PROBABILITY.fullmatch, values) > 0.5:
        return "score" if all(map(_is_score, values)) else "other"
    if all(map(_NUMERIC.fullmatch, values)):
        return "other"
    if all(map(_FEATURES.fullmatch, values)):
        return "feats"
    if column_for(values) == "UPOS":
        return "upos"
    if "lemma" not in before and _like_lemmas(forms, cells):
        return "lemma"
    # Further columns of labels are more often chunks or names than tags.
    return "other" if "upos" in before and before[-1] != "upos" else "xpos"


def _once(roles: list[str]) -> list[str]:
    return [r if r in REPEATABLE or r not in roles[:i] else "other" for i, r in enumerate(roles)]


def by_cells(columns: Sequence[Sequence[str]]) -> list[str]:
    """The roles of columns without a header."""
    texts = (i for i, cells in enumerate(columns) if not all(not c or c.isdecimal() for c in cells))
    form = next(texts, 0)
    roles = ["number" if _counts_words(cells) else "other" for cells in columns[:form]] + ["form"]
    for cells in columns[form + 1 :]:
        roles.append(_role_by_cells(cells, columns[form], roles))
    return _once(roles)


def by_header(header: Cells, columns: Sequence[Sequence[str]]) -> list[str]:
    roles = [_named(cell) for cell in header] + ["other"] * (len(columns) - len(header))
    for index, (role, cells) in enumerate(zip(roles, columns, strict=True)):
        if role == "xpos" and "upos" not in roles and not header[index].lower().startswith("x"):
            roles[index] = column_for(cells).lower()
        elif (role == "number" and not _counts_words(cells)) or (
            role == "score" and not all(_is_score(cell) for cell in cells if cell)
        ):
            roles[index] = "other"
    if "form" not in roles:
        guesses = zip(roles, by_cells(columns), strict=True)
        roles = [g if r == "other" and g not in roles else r for r, g in guesses]
    if "number" not in roles:
        roles = ["other" if role in ("head", "relation") else role for role in roles]
    return _once(roles)


def yielding(guesses: list[str], given: dict[int, str]) -> list[str]:
    """A column whose guessed role was given to another one takes that one's guess."""
    roles = guesses.copy()
    for index, role in given.items():
        if role not in REPEATABLE and role in roles and (rival := roles.index(role)) not in given:
            roles[rival] = "other" if roles[index] in given.values() else roles[index]
        roles[index] = role
    return roles
