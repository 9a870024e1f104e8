"""A project's lexicon: the analyses that words can have, by word lists."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from corpora import ledger, tagset
from corpora.database import checkpoint, let_others_write
from corpora.formats.base import TAG_COLUMNS, clean, filled_columns
from corpora.models import LexiconEntry, Project, Tag
from corpora.reading import accepted_tags
from taggers.arrays import slices
from taggers.tags import fields
from taggers.word_list import WordList

COLUMNS = ("form", "tag_id", "lemma")
# Writing this many holds up a corrector's save for some tens of milliseconds.
ENTRIES_A_STEP = 2000


def entries(project: Project) -> Iterator[tuple[str, str, str]]:
    """Form, tag and lemma, of the entries whose tags are accepted today."""
    accepted = accepted_tags(project.pk)
    rows = project.lexicon.order_by(*COLUMNS).values_list(*COLUMNS).iterator(10_000)
    return ((form, accepted[tag], lemma) for form, tag, lemma in rows if tag in accepted)


def word_list(project: Project) -> WordList | None:
    return WordList.of(entries(project), accepted_tags(project.pk).values())


def search(project: Project, word: str = "", tag: str = "") -> QuerySet[LexiconEntry]:
    """Entries whose form starts with `word` or whose lemma it is, and whose tag fits `tag`."""
    found = project.lexicon.exclude(tag__status=Tag.Status.IMPORTING)
    if word := clean(word):
        spellings = Q()
        # SQLite ignores case only within ASCII.
        for spelling in {word, word.lower(), word.capitalize()}:
            spellings |= Q(form__istartswith=spelling) | Q(lemma=spelling)
        found = found.filter(spellings)
    if tag.strip():
        found = found.filter(tag__in=tagset.search(project.tags.all(), tag))
    return found.order_by(*COLUMNS)


def remove(project: Project, unwanted: QuerySet[LexiconEntry]) -> int:
    """In short transactions. Gives how many entries went."""
    ids = list(unwanted.order_by().values_list("pk", flat=True))
    for some in slices(ids, ENTRIES_A_STEP):
        with ledger.writing(project.pk):
            LexiconEntry.objects.filter(pk__in=some).delete()
        checkpoint()
        let_others_write()
    return len(ids)


def as_table(project: Project) -> Iterator[list[str]]:
    """With a header, and the columns that its tags fill."""
    used = project.tags.filter(pk__in=project.lexicon.values("tag"), status=Tag.Status.ACCEPTED)
    columns = filled_columns(used.values_list("value", flat=True))
    places = [TAG_COLUMNS.index(name) for name in columns]
    yield ["form", *columns, "lemma"]
    for form, tag, lemma in entries(project):
        yield [form, *(fields(tag)[place] for place in places), lemma]
