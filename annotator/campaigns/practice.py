"""The practice round: checked tokens like a campaign's own, asked without their tags."""

from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotator.accounts.access import Role
from annotator.accounts.models import User
from annotator.campaigns.models import Campaign, Practice
from annotator.campaigns.naming import Tags
from annotator.campaigns.selection import Text
from annotator.opinions.models import Question
from corpora.models import Project, Tag, Token
from corpora.projects import visible_tokens
from corpora.search import QueryError, among
from corpora.tagset import in_words
from taggers.arrays import Bools
from taggers.tags import parts

EXAMPLES = 12
KEYS = 9
CONTEXT_WORDS = 200
NONE_OF_THESE = 0


def _in_question(project: Project) -> set[int]:
    """The tokens that are flagged, being asked blind, or found wrong and not mended yet."""
    asked = Q(state__in=[Question.State.OPEN, Question.State.DISPUTED])
    wrong = Q(state=Question.State.RULED, tag_wrong=True, token_version=F("token__version"))
    return {
        *project.flags.filter(open=True).values_list("token", flat=True),
        *project.questions.filter(asked | wrong).values_list("token", flat=True),
    }


def _trusted(text: Text, person: User) -> Bools:
    """Not in question, and neither a mini editor's work nor the person's own."""
    minis = text.project.memberships.filter(role=Role.MINI).values_list("user", flat=True)
    doubted = text.among(list(_in_question(text.project)))
    theirs = text.copy.where(among("person", [person.pk, *minis]))
    return text.checked & text.with_tags(text.tagset.assignable) & ~doubted & ~theirs


def _alike(text: Text, campaign: Campaign) -> Bools:
    """A checked token has its right tag, so one that the machine mistagged is found by its word."""
    selection = text.selection_of(campaign)
    fits = text.fitting(selection)
    if selection.tags or not (fits & text.checked).any():
        fits |= text.with_words(text.words(fits & text.unchecked))
    return fits


def examples(campaign: Campaign, person: User) -> list[int]:
    """Token ids. The answers take turns, on words that have several tags if there are any."""
    text, pool = Text(campaign.project, wait=False), np.empty(0, np.int64)
    allowed = [tag.pk for tag in text.tagset.allowed(campaign)]
    with suppress(QueryError):
        if allowed and not campaign.is_sample:
            pool = np.flatnonzero(_alike(text, campaign) & _trusted(text, person))
    random = np.random.default_rng()
    pool = random.permutation(pool)
    words, tags, ids = text.words(pool), text.tags(pool), text.at("id", pool)
    answers = np.where(np.isin(tags, allowed), tags, NONE_OF_THESE)
    seen_with = np.unique(words * len(text.tagset.today) + answers) // len(text.tagset.today)
    is_plain = ~np.isin(words, seen_with[1:][seen_with[1:] == seen_with[:-1]])
    order = np.lexsort([text.at("state", pool) != Token.State.GOLD, is_plain])
    kinds, counts = np.unique(answers, return_counts=True)
    commonest = kinds[np.argsort(-counts, kind="stable")[:EXAMPLES]]
    each = [ids[order[answers[order] == kind][:EXAMPLES]] for kind in commonest]
    chosen = [int(pk) for pk in chain(*zip_longest(*each)) if pk is not None][:EXAMPLES]
    return [chosen[place] for place in random.permutation(len(chosen))]


def start(campaign: Campaign, person: User) -> None:
    if not under_way(campaign, person) and (token_ids := examples(campaign, person)):
        campaign.practices.create(person=person, to_do=token_ids)


def under_way(campaign: Campaign, person: User) -> Practice | None:
    return campaign.practices.filter(person=person, finished=None).order_by("pk").first()


def scores(campaign: Campaign) -> QuerySet[Practice]:
    return campaign.practices.exclude(finished=None).order_by("finished")


def in_context(tokens: list[Token], reach: int) -> list[tuple[Token, list[Token]]]:
    """Each with the words around it, itself included."""
    near = Token.objects.filter(sentence__in={token.sentence_id for token in tokens})
    words = list(near.order_by("position"))

    def around(token: Token) -> list[Token]:
        own = (word for word in words if word.sentence_id == token.sentence_id)
        return [word for word in own if abs(word.position - token.position) <= reach]

    return [(token, around(token)) for token in tokens]


class Example(NamedTuple):
    token: Token
    tag: Tag
    options: list[Tag]

    @property
    def answer(self) -> int:
        return self.tag.pk if self.tag in self.options else NONE_OF_THESE

    @property
    def described(self) -> list[tuple[Tag, str]]:
        return [(tag, in_words(tag)) for tag in self.options]

    @property
    def sentence(self) -> list[Token]:
        return in_context([self.token], CONTEXT_WORDS)[0][1]


def _example(campaign: Campaign, token: Token) -> Example:
    tags = Tags(campaign.project)
    tag = tags.rows[int(tags.today[token.tag_id or 0])]
    own, allowed = set(parts(tag.value)), tags.allowed(campaign)
    nearest = sorted(allowed, key=lambda other: (other != tag, len(own ^ set(parts(other.value)))))
    return Example(token, tag, [option for option in allowed if option in nearest[:KEYS]])


def _save(practice: Practice, to_do: list[int], answered: int = 0, right: int = 0) -> None:
    """Of two requests for the same example, only the first counts."""
    same = Practice.objects.filter(pk=practice.pk, answered=practice.answered, finished=None)
    same.update(
        to_do=to_do,
        answered=practice.answered + answered,
        right=practice.right + right,
        finished=None if to_do else timezone.now(),
    )
    practice.refresh_from_db()


def next_example(practice: Practice) -> Example | None:
    """Examples that have been deleted, undone or questioned since the round began are dropped."""
    project = practice.campaign.project
    checked = visible_tokens(project.pk).filter(state__in=[Token.State.GOLD, Token.State.DECIDED])
    found = checked.exclude(tag=None).in_bulk(set(practice.to_do) - _in_question(project))
    if len(found) < len(practice.to_do):
        _save(practice, [pk for pk in practice.to_do if pk in found])
    return _example(practice.campaign, found[practice.to_do[0]]) if found else None


def record(practice: Practice, example: Example, given: int) -> None:
    _save(practice, practice.to_do[1:], 1, given == example.answer)
