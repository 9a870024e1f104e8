"""The tables of the pages for classes and rules."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
from django.db.models import Count, F, Q
from django.urls import reverse

from annotator.rules.classes import Members, folded
from annotator.rules.models import Regulation, WordClass
from annotator.rules.proposals import Proposal
from annotator.rules.rewriting import Changes
from annotator.rules.scoring import Evidence, Score
from annotator.rules.words import Words
from annotator.tables import Column, Table
from corpora.formats.memory import memo
from corpora.models import Project, Token
from corpora.tagset import label
from taggers.arrays import Ints

CONTEXT_WORDS = 5
EXAMPLES_A_PAGE = 10
_UNCHECKED = Q(overrulings__token__state=Token.State.MACHINE)
_DECIDED = Q(overrulings__token__state=Token.State.DECIDED)
_KEPT = Q(overrulings__token__tag=F("overrulings__tag")) | Q(
    overrulings__token__tag=F("overrulings__tag__successor")
)
_EFFECTS = {
    "unchecked": Count("overrulings", filter=_UNCHECKED),
    "decided": Count("overrulings", filter=_DECIDED),
    "kept": Count("overrulings", filter=_DECIDED & _KEPT),
}
_EFFECTS_HELP = (
    "“Changed” are unchecked now. “Kept” are those of the decided ones that kept the tag."
)


def _state(regulation: Regulation) -> str:
    return "On" if regulation.on else f"Off. {regulation.problem}".removesuffix(". ")


_EFFECT_COLUMNS = (
    Column("State", _state),
    Column("Changed", "unchecked", "number"),
    Column("Decided since", "decided", "number"),
    Column("Kept", "kept", "number"),
)


def _page(name: str) -> Callable[[Any], str]:
    return lambda row: reverse(name, args=[row.project_id, row.pk])


def rules(project: Project) -> Table:
    columns = [Column("Pattern", "pattern", "tag", _page("rule")), Column("Gives", "action", "tag")]
    return Table(
        "rules",
        "Rules, in the order in which they apply",
        [*columns, *_EFFECT_COLUMNS],
        project.rules.select_related("tag__successor").annotate(**_EFFECTS).order_by("pk"),
        empty="No rules yet. Write one for an error that the model repeats in one context.",
        help=_EFFECTS_HELP,
    )


def offered(project: Project) -> Table:
    """For the download. The page has a card for each."""
    columns = [
        Column("Rule", "wording"),
        Column("Pattern", "pattern", "tag"),
        Column("Gives", "action", "tag"),
        Column("Fixes", "fixed", "number"),
        Column("Breaks", "broken", "number"),
        Column("Fixes where not learned", "unseen_fixed", "number"),
        Column("Breaks where not learned", "unseen_broken", "number"),
        Column("Unchecked words that it changes", "changes", "number"),
    ]
    rows = project.offered_rules.filter(answered=False).select_related("tag__successor")
    return Table("offered", "Learned rules", columns, rows.order_by(F("broken") - F("fixed"), "pk"))


def _kind(word_class: WordClass) -> str:
    return "Numerals" if word_class.pattern else "Closed"


def classes(project: Project) -> Table:
    return Table(
        "classes",
        "Classes",
        [
            Column("Tags", "name", "tag", _page("word-class")),
            Column("Kind", _kind),
            *_EFFECT_COLUMNS,
        ],
        project.word_classes.annotate(**_EFFECTS).order_by("pk"),
        empty="No classes yet. Look at a proposal, or start a new class.",
        help=_EFFECTS_HELP,
    )


def _preview(proposal: Proposal) -> str:
    new = proposal.members.word_class
    address = reverse("new-word-class", args=[new.project_id])
    return f"{address}?{urlencode({'tags': new.tags, 'pattern': new.pattern})}"


def proposed(rows: list[Proposal]) -> Table:
    return Table(
        "proposed",
        "Classes that look closed",
        [
            Column("Tags", "members.word_class.name", "tag", _preview),
            Column("Kind", lambda row: _kind(row.members.word_class)),
            Column("Commonest", lambda row: ", ".join(dict(row.members.checked.most_common(5)))),
            Column("Words", lambda row: len(row.members.listed), "number"),
            Column("Checked tokens", "tokens", "number"),
            Column("New words", "new", "share"),
            Column("List", lambda row: "Needs more words" if row.has_gaps else "No gaps seen"),
        ],
        rows,
        empty="Nothing to propose. More checked text or a lexicon shows what is complete.",
        help="“New words” is the share of the class’s tokens in new text that it will not know.",
    )


class Member(NamedTuple):
    word: str
    tokens: int
    source: str
    struck: bool


def members(of: Members) -> Table:
    sources = {
        "checked text": of.checked,
        "lexicon": of.in_lexicon,
        "added": set(of.word_class.added),
    }

    def member(word: str) -> Member:
        source = ", ".join(name for name, words in sources.items() if word in words)
        struck = word in of.struck
        return Member(word, of.checked[word], "struck" if struck else source, struck)

    return Table(
        "members",
        f"Members: {len(of.listed - of.struck):,}",
        [
            Column("Word", "word"),
            Column("Checked tokens", "tokens", "number"),
            Column("From", "source"),
        ],
        sorted(map(member, of.listed), key=lambda row: (row.tokens, row.word)),
        empty="No checked word and no lexicon entry has these tags.",
        help="The rarest come first, as a slip in the checked text makes a word a member.",
        actions="rules/member.html" if of.word_class.pk else "",
    )


def _in_context(text: Words) -> list[Column]:
    """For a table whose rows start with a slot."""

    def side(row: Sequence[int], step: int) -> str:
        forms = text.forms.take(row[0] + step * np.arange(1, CONTEXT_WORDS + 1), mode="wrap")
        inside = forms[np.cumprod(forms > 0) > 0]
        return " ".join(text.spellings.words[form] for form in inside[::step])

    def address(row: Sequence[int]) -> str:
        return reverse("token", args=[text.project.pk, text.ids[row[0]]])

    return [
        Column("Before", lambda row: side(row, -1)),
        Column("Word", lambda row: text.form_at(row[0]), link=address),
        Column("After", lambda row: side(row, 1)),
    ]


def _tag(title: str, evidence: Evidence, text: Words) -> Column:
    return Column(title, lambda row: label(evidence.accepted.get(text.tags[row[0]], "")), "tag")


class Outsider(NamedTuple):
    slot: int  # of its first token
    word: str
    tokens: int


def outsiders(evidence: Evidence, of: Members, slots: Ints) -> Table:
    text = evidence.drafted
    spelt = memo(lambda form: folded(text.spellings.words[form]))
    words = list(map(spelt, text.forms[slots].tolist()))
    first = dict(zip(words[::-1], slots[::-1].tolist(), strict=True))
    return Table(
        "outsiders",
        "Words that it objects to",
        [*_in_context(text), _tag("Tag", evidence, text), Column("Tokens", "tokens", "number")],
        [Outsider(first[word], word, tokens) for word, tokens in Counter(words).most_common()],
        empty="It objects to nothing in today’s text.",
        help="Each word once, with its first token.",
        rows_a_page=EXAMPLES_A_PAGE,
        actions="rules/outsider.html" if of.word_class.pk else "",
    )


def _changes(name: str, title: str, evidence: Evidence, text: Words, changes: Changes) -> Table:
    columns = [
        *_in_context(text),
        _tag("Model’s tag", evidence, text),
        Column("Rule’s tag", lambda row: label(evidence.accepted[row[1]]), "tag"),
    ]
    if name == "neither":
        columns.append(_tag("Checked tag", evidence, evidence.stored))
    rows = list(zip(changes.slots.tolist(), changes.tags.tolist(), strict=True))
    return Table(name, title, columns, rows, "None.", rows_a_page=EXAMPLES_A_PAGE)


def examples(evidence: Evidence, score: Score, preview: Changes) -> dict[str, Table]:
    parts = {
        "broken": ("Tags that it breaks", score.broken),
        "fixed": ("Tags that it fixes", score.fixed),
        "neither": ("Wrong before and after", ~score.fixed & ~score.broken),
    }
    slots, tags = score.changes
    found = {
        name: _changes(name, title, evidence, evidence.blind, Changes(slots[rows], tags[rows]))
        for name, (title, rows) in parts.items()
    }
    title = "Unchecked words that it changes"
    return found | {"changes": _changes("changes", title, evidence, evidence.drafted, preview)}
