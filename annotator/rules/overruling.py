"""Letting classes and rules overrule a model's predictions, before these are stored."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from annotator.rules.actions import changed_since, switch_off
from annotator.rules.models import Overruling, Rule, WordClass
from annotator.rules.rewriting import Changes, Rewriter
from annotator.rules.scoring import Evidence, risk
from annotator.rules.words import Words
from corpora import ledger
from corpora.candidates import unpack
from corpora.database import insert_rows
from corpora.models import Chunk, ModelVersion, Project, Token
from corpora.prediction import Prediction
from corpora.pretagging import Draft
from corpora.reading import accepted_tags, in_chunk
from corpora.search import QueryError
from taggers.arrays import Bools, Ints

_COLUMNS = (
    *("token_id", "project_id", "rule_id", "word_class_id", "tag_id"),
    *("tag_before_id", "lemma_before", "tag_doubt_before"),
)


class Overruled(NamedTuple):
    by: Rule | WordClass
    before: Prediction
    after: Prediction


def with_overruled(
    predictions: dict[int, Prediction], overruled: Mapping[int, Overruled]
) -> Mapping[int, Prediction]:
    if not overruled:
        return predictions
    return predictions | {token_id: each.after for token_id, each in overruled.items()}


@contextmanager
def _or_switched_off(rule: Rule) -> Iterator[None]:
    """A pattern that proves too slow on new text must not keep that text from being tagged."""
    try:
        yield
    except QueryError as error:
        switch_off(rule, str(error))


def _overruled(
    by: Rule | WordClass, draft: Draft, text: Words, changes: Changes
) -> Iterator[tuple[int, Overruled]]:
    ids, tags = text.ids[changes.slots].tolist(), changes.tags.tolist()
    forms = [text.spellings.words[form] for form in text.forms[changes.slots]]
    names = {tag_id: name for name, heirs in draft.today.items() for tag_id in heirs}
    known = [place for place, tag_id in enumerate(tags) if tag_id in names]
    found = draft.model.lemmas([forms[p] for p in known], [names[tags[p]] for p in known])
    lemmas = dict(zip(known, found, strict=True))
    for place, (token_id, tag_id) in enumerate(zip(ids, tags, strict=True)):
        before = draft.predictions[token_id]
        offered = (x.lemma for x in unpack(before.candidates) if x.tag_id == tag_id)
        lemma = next(offered, lemmas.get(place, before.lemma))
        trials = by.trials if isinstance(by, Rule) else []
        wrong = risk(trials, before.tag_doubt, before.chance_of(tag_id))
        yield token_id, Overruled(by, before, before.overruled(tag_id, lemma, wrong))


class Overruler:
    """A project's classes and rules at one moment."""

    def __init__(self, project: Project) -> None:
        self.project, self.read = project, timezone.now()
        self._rules = list(project.rules.filter(on=True).select_related("tag"))
        has_classes = project.word_classes.filter(on=True).exists()
        self._classes = self._evidence.classes if has_classes else []
        left = project.overrulings.filter(token__state=Token.State.MACHINE)
        self._has_record = bool(self._rules) or has_classes or left.exists()

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.project)

    @cached_property
    def _rewriters(self) -> list[Rewriter]:
        accepted = accepted_tags(self.project.pk)
        return [Rewriter(rule, accepted) for rule in self._rules]

    def try_again(self, version: ModelVersion) -> None:
        """Score the rules anew for a new model, which may have learned what they were for."""
        for rule in (rule for rule in self._rules if rule.tried_under_id != version.pk):
            with _or_switched_off(rule):
                score = self._evidence.score(rule)
                with ledger.writing(self.project.pk):
                    if changed_since(self.project, self.read):
                        return
                    rule.trials, rule.tried_under = score.credit, version
                    rule.save(update_fields=["trials", "tried_under"])
                    if score.harm:
                        switch_off(rule, score.harm)

    def _best_allowed(self, draft: Draft, text: Words, slots: Ints) -> Ints:
        """Tags by slot, from tagging the sentences of these words without what is blocked."""
        ids = {name: heirs[0] for name, heirs in draft.today.items() if heirs}
        today = np.array([ids.get(name, 0) for name in draft.model.tags])

        def blocking(forms: list[str]) -> Bools:
            blocked = np.tile(today == 0, (len(forms), 1))
            for members in self._classes:
                blocked |= np.outer(members.refuses(forms), np.isin(today, members.tag_ids))
            return blocked

        owners = np.cumsum(text.ids == 0)
        numbers, tags = np.unique(owners[slots]), np.zeros(len(owners), int)
        best = draft.model.best_allowed([draft.sentences[n] for n in numbers], blocking)
        tags[np.isin(owners, numbers) & (text.ids > 0)] = [ids.get(name, 0) for name in best]
        for members in self._classes:  # If the classes leave the word no tag at all.
            tags[slots[members.blocks(text, slots, tags[slots])]] = 0
        return tags

    def overrule(self, draft: Draft) -> dict[int, Overruled]:
        """By token id. All look at the model's analyses, and the first to change a word has it."""
        found: dict[int, Overruled] = {}
        if not draft.rows or not (self._rules or self._classes):
            return found
        text = Words.drafted(self.project, draft)
        free = ~text.checked & (text.tags > 0)
        blocked = [members.take(text, free) for members in self._classes]
        if any(map(len, blocked)):
            tags = self._best_allowed(draft, text, np.concatenate(blocked))
            for members, slots in zip(self._classes, blocked, strict=True):
                changed = slots[tags[slots] > 0]
                changes = Changes(changed, tags[changed])
                found.update(_overruled(members.word_class, draft, text, changes))
        for rewriter in self._rewriters:
            with _or_switched_off(rewriter.rule):
                changes = rewriter.changes(text, free, self._classes)
                found.update(_overruled(rewriter.rule, draft, text, changes))
        for members in self._classes:
            if members.problem:
                switch_off(members.word_class, members.problem)
        return found

    def record(self, chunk: Chunk, overruled: Mapping[int, Overruled]) -> None:
        """Note who chose the tags that the chunk has just been given. Call inside `writing`."""
        if not self._has_record:
            return
        unchecked = in_chunk(chunk.pk).filter(state=Token.State.MACHINE)
        Overruling.objects.filter(token__in=unchecked).delete()
        rows = []
        for token_id, tag_id in unchecked.values_list("pk", "tag") if overruled else ():
            if token_id in overruled and overruled[token_id].after.tag_id == tag_id:
                by, before, _ = overruled[token_id]
                owner = (by.pk, None) if isinstance(by, Rule) else (None, by.pk)
                rows.append(
                    (token_id, by.project_id, *owner, tag_id, *before[:2], before.tag_doubt)
                )
        insert_rows(Overruling, _COLUMNS, rows)
