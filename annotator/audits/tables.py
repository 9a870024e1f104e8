"""The tables of the audit pages."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.urls import reverse

from annotator.audits import status
from annotator.audits.figures import KINDS, HotSpot, hot_spots
from annotator.audits.models import Audit, SampledWord
from annotator.campaigns.selection import Selection
from annotator.tables import Column, Table
from corpora.models import Project
from corpora.projects import visible_documents
from corpora.search import literal
from taggers.sampling import Rate

SPOTS_A_PAGE = 8
UNTAGGED = "(untagged)"


def _interval(rate: Callable[[Any], Rate | None], title: str = "Error rate") -> list[Column]:
    def part(name: str) -> Callable[[Any], float | None]:
        return lambda row: getattr(rate(row), name, None)

    titles = {"rate": title, "low": "95% from", "high": "to"}
    return [Column(title, part(name), "share") for name, title in titles.items()]


def history(project: Project) -> Table:
    def page(audit: Audit) -> str:
        return reverse("audit", args=[project.pk, audit.number])

    def title(audit: Audit) -> str:
        return audit.name + ", deleted" * audit.is_deleted or f"Audit {audit.number}, abandoned"

    ended = status.listed(project).exclude(ended=None).exclude(frozen=None)
    columns = [
        Column("Release", title, link=page),
        Column("Frozen", "frozen", "time"),
        Column("Words", "words", "number"),
        Column("Sample", "size", "number"),
        *_interval(lambda audit: audit.rates.get("either"), "Wrong then"),
    ]
    return Table(
        "releases",
        "Releases and abandoned audits",
        columns,
        ended,
        empty="There is no release yet. Each one starts with an audit.",
        help="Each rate is of words with a wrong tag or lemma in that frozen copy. It says nothing "
        "of the corpus today.",
        actions="audits/download.html",
    )


class _Row(NamedTuple):
    state: str
    kind: str
    rate: Rate


def by_state(audit: Audit) -> Table:
    rows = [
        _Row(state.capitalize(), label, Rate(**rates[kind]))
        # PostgreSQL does not keep the order of keys.
        for state, rates in sorted(audit.figures["error_rates"].items())
        for kind, label in KINDS.items()
        if rates[kind]
    ]
    columns = [
        Column("Words", "state"),
        Column("Error in", "kind"),
        Column("Judged", "rate.judged", "number"),
        Column("Wrong", "rate.wrong", "number"),
        *_interval(lambda row: row.rate),
    ]
    return Table("error-rates", "Error rates by state", columns, rows)


def sample(audit: Audit) -> Table:
    def yes_or_no(name: str) -> Callable[[SampledWord], str | None]:
        return lambda word: {True: "yes", False: "no"}.get(getattr(word, name))

    columns = [
        Column("Number", "number", "number"),
        Column("File", "file"),
        Column("Document", "document"),
        Column("Sentence", "sentence", "number"),
        Column("Position", "position", "number"),
        Column("Word", "form"),
        Column("State", "state_name"),
        Column("Tag", "tag", "tag"),
        Column("Lemma", "lemma"),
        Column("Judged tag", "judged_tag", "tag"),
        Column("Judged lemma", "judged_lemma"),
        Column("Tag wrong", yes_or_no("tag_wrong")),
        Column("Lemma wrong", yes_or_no("lemma_wrong")),
        Column("Ruled on", yes_or_no("ruled")),
    ]
    return Table("audit-sample", "Sample", columns, audit.sample.order_by("number"))


class _Spot(NamedTuple):
    name: str
    spot: HotSpot
    # For a campaign in today's corpus, if there can be one.
    selection: Selection | None


def _spots(name: str, first: Column, rows: Sequence[_Spot], judged: bool = True) -> Table:
    counts = [Column("Judged", "spot.judged", "number")] * judged
    columns = [first, *counts, Column("Wrong", "spot.wrong", "number")]
    none = "The sample shows no such errors."
    title = f"Hot spots: {name}"
    return Table(name, title, columns, rows, none, "", SPOTS_A_PAGE, "audits/campaign.html")


def _with_tags(*ids: int | None) -> Selection | None:
    return None if None in ids else Selection(tags=tuple(filter(None, ids)))


def spots(audit: Audit) -> dict[str, Table]:
    words = list(audit.sample.all())
    names = dict(visible_documents(audit.project_id).values_list("pk", "name"))

    def confusion(word: SampledWord) -> str:
        return f"{word.tag or UNTAGGED} → {word.judged_tag}"

    def in_document(word: SampledWord) -> Selection | None:
        name = names.get(word.document_id)
        return None if name is None else Selection(query=f"[doc={literal(name)}]")

    tags = [
        _Spot(spot.example.tag or UNTAGGED, spot, _with_tags(spot.example.tag_id))
        for spot in hot_spots(words, lambda word: word.tag_id, lambda word: word.tag_wrong)
    ]
    pairs = [
        _Spot(confusion(s.example), s, _with_tags(s.example.tag_id, s.example.judged_tag_id))
        for s in hot_spots(words, confusion, lambda word: word.tag_wrong)
    ]
    forms = [
        _Spot(spot.example.form, spot, Selection(word=spot.example.form))
        for spot in hot_spots(words, lambda word: word.form.casefold(), lambda word: word.wrong)
    ]
    documents = [
        _Spot(spot.example.document, spot, in_document(spot.example))
        for spot in hot_spots(words, lambda word: word.document_id, lambda word: word.wrong)
    ]
    return {
        "tags": _spots("tags", Column("Stored tag", "name", "tag"), tags),
        "confusions": _spots("confusions", Column("Stored → right", "name", "tag"), pairs, False),
        "forms": _spots("words", Column("Word", "name"), forms),
        "documents": _spots("documents", Column("Document", "name"), documents),
    }
