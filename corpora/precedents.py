"""What people have made of a word elsewhere in the project."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from corpora import helpers
from corpora.decisions import STANDING
from corpora.models import ModelVersion, Project, Token
from corpora.projects import visible_tokens
from corpora.reading import by_sentence
from corpora.tagset import IN_USE
from corpora.versions import load_model, recipe_of
from taggers.classifiers.nearest import nearest_sources
from taggers.classifiers.sources import Source
from taggers.holding_out import sentence_key
from taggers.sentence import Sentence

Analysis = tuple[int, str]  # Tag id, lemma.
# Of a frequent word, the latest occurrences show all its analyses and many of its contexts.
_OCCURRENCES = 200
# Endings are compared with so many of the latest decisions.
_DECISIONS = 3000
_SUGGESTIONS = 9
_CONTEXT_WORDS = 3
_LONGEST_ENDING = 4
# A save waits for the count, and a large project has some forms a million times.
_LOOKED_AT = 300
_COLUMNS = ("pk", "form", "tag", "lemma")


class Precedent(NamedTuple):
    token_id: int
    form: str
    tag_id: int
    lemma: str
    before: str
    after: str


def _checked_tokens(project: Project) -> QuerySet[Token]:
    states = Token.State.GOLD, Token.State.DECIDED
    return visible_tokens(project.pk).filter(state__range=states, tag__status__in=IN_USE)


def checked(project: Project, form: str) -> QuerySet[Token]:
    return _checked_tokens(project).filter(form=form)


def like_cases(token: Token) -> tuple[int, bool]:
    """How many unchecked tokens have this object's form and analysis, and if there may be more."""
    same = {"project": token.project_id, "state": Token.State.MACHINE, "form": token.form}
    first = list(Token.everything.filter(**same).values_list("tag", "lemma")[:_LOOKED_AT])
    return first.count((token.tag_id or 0, token.lemma)), len(first) == _LOOKED_AT


def _latest(tokens: QuerySet[Token]) -> QuerySet[Token]:
    """Backwards through the index of forms. Sorting by id would read every occurrence."""
    return tokens.order_by("-state")[:_OCCURRENCES]


def analyses_of(project: Project, form: str, without: Collection[int]) -> list[Analysis]:
    """The commonest first, from this spelling before those in another letter case."""
    found: list[Analysis] = []
    for spelling in dict.fromkeys([form, form.lower(), form.capitalize()]):
        others = checked(project, spelling).exclude(pk__in=without)
        counts = Counter(_latest(others).values_list("tag", "lemma"))
        listed = project.lexicon.filter(form=spelling, tag__status__in=IN_USE).order_by("pk")
        found += [*(a for a, _ in counts.most_common()), *listed.values_list("tag", "lemma")]
    return found


def _looks(form: str) -> list[tuple[object, ...]]:
    """What a word can have in common with others, from the most telling to nothing at all."""
    shape = form[:1].isupper(), form[:1].isalpha(), form[:1].isdigit()
    return [*((shape, form[-n:]) for n in range(_LONGEST_ENDING, 0, -1)), (shape,), ()]


def _by_looks(
    project: Project, forms: list[str], without: Collection[int]
) -> dict[str, list[Analysis]]:
    """For words never seen before: the tags of the decided words that look most like them."""
    usable = project.decisions.filter(STANDING, tag__status__in=IN_USE).order_by("-created")
    usable = usable.exclude(token__in=without)
    counts: dict[tuple[object, ...], Counter[int]] = defaultdict(Counter)
    lemmas: dict[int, str] = {}
    for form, tag_id, lemma in set(usable.values_list("token__form", "tag", "lemma")[:_DECISIONS]):
        lemmas[tag_id] = max(lemma, lemmas.get(tag_id, ""))
        for look in _looks(form):
            counts[look][tag_id] += 1

    def guesses(form: str) -> Iterator[Analysis]:
        for look in _looks(form):
            for tag_id, _ in sorted(counts[look].items(), key=lambda item: (-item[1], item[0])):
                yield (
                    tag_id,
                    lemmas[tag_id] and (form.lower() if lemmas[tag_id].islower() else form),
                )

    return {form: list(guesses(form)) for form in forms}


def suggestions(
    project: Project, forms: Collection[str], without: Collection[int] = ()
) -> dict[str, list[Analysis]]:
    """Analyses to offer for words that no model has scored, likeliest first.

    They say nothing of how the tokens in `without` were decided.
    """
    found = {form: analyses_of(project, form, without) for form in forms}
    if unseen := [form for form in forms if not found[form]]:
        found |= _by_looks(project, unseen, without)
    return {form: list(dict.fromkeys(found[form]))[:_SUGGESTIONS] for form in forms}


def _contexts(tokens: QuerySet[Token]) -> dict[int, tuple[list[Any], list[Any]]]:
    """The (form, tag) of the words before each token, nearest first, and of those after it."""
    wanted = dict(tokens.values_list("pk", "sentence"))
    contexts = {}
    for rows in by_sentence(
        Token.objects.filter(sentence__in=wanted.values()), "form", "tag", "pk"
    ):
        for i, row in enumerate(rows):
            if row[2] in wanted:
                contexts[row[2]] = rows[:i][::-1][:_CONTEXT_WORDS], rows[i + 1 :][:_CONTEXT_WORDS]
    return contexts


def _likeness(ours: list[Any], theirs: list[Any]) -> float:
    """The same word counts more than the same tag, and a near word more than a far one."""
    if not ours and not theirs:
        return 2
    return sum(
        (2 * (a[0].casefold() == b[0].casefold()) + (a[1] == b[1])) / 2**distance
        for distance, (a, b) in enumerate(zip(ours, theirs, strict=False))
    )


def _precedent(row: tuple[Any, ...], context: tuple[list[Any], list[Any]]) -> Precedent:
    before, after = ([word[0] for word in side] for side in context)
    return Precedent._make([*row, " ".join(reversed(before)), " ".join(after)])


def like_contexts(token: Token, count: int) -> list[Precedent]:
    """Checked occurrences of the token's form, those whose neighbours are most alike first."""
    latest = _latest(checked(token.project, token.form).exclude(pk=token.pk))
    rows = {row[0]: row for row in latest.values_list(*_COLUMNS)}
    contexts = _contexts(Token.objects.filter(pk__in=[*rows, token.pk]))
    own = contexts.pop(token.pk, ([], []))
    best = sorted(contexts, key=lambda pk: -sum(map(_likeness, own, contexts[pk])))[:count]
    return [_precedent(rows[pk], contexts[pk]) for pk in best]


def has_nearest_cases(version: ModelVersion) -> bool:
    return "memory" in recipe_of(version).members


def nearest_cases(token: Token, version: ModelVersion) -> list[Precedent]:
    """The memory-based member's neighbours of a word, as far as they are checked words here today.

    The model only says where to look, so nothing is shown that the project does not hold now.
    """
    if token.state == Token.State.RETIRED:
        return []
    forms = token.sentence.tokens.order_by("position").values_list("form", flat=True)
    model = load_model(version)
    (sentence,) = helpers.for_tagging(token.project_id, model, [Sentence.untagged(list(forms))])
    rows: dict[int, tuple[Any, ...]] = {}
    for source in nearest_sources(model, sentence, token.position):
        found = _checked_tokens(token.project).exclude(pk__in=[token.pk, *rows])
        found = found.filter(sentence__in=_copies(token.project, source), position=source.place)
        rows |= {row[0]: row for row in found.order_by("pk").values_list(*_COLUMNS)[:1]}
    contexts = _contexts(Token.objects.filter(pk__in=rows))
    return [_precedent(row, contexts[pk]) for pk, row in rows.items() if pk in contexts]


def _copies(project: Project, source: Source) -> list[int]:
    """The sentences that read as the one does from which a case came."""
    marks = _latest(checked(project, source.landmark).filter(position=source.landmark_place))
    tokens = Token.objects.filter(sentence__in=list(marks.values_list("sentence", flat=True)))
    return [
        rows[0][-1]
        for rows in by_sentence(tokens, "form")
        if sentence_key(Sentence.untagged([row[0] for row in rows])) == source.sentence
    ]
