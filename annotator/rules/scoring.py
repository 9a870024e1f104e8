"""What a rule would do: to the model's analyses of checked words, and to the unchecked text."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, IntegerField, QuerySet, Value
from django.db.models.functions import Coalesce

from annotator.crossing.results import held_out
from annotator.crossing.tasks import is_stale
from annotator.review.outlook import LOW_DOUBT
from annotator.rules import actions, sampling
from annotator.rules.classes import Members
from annotator.rules.models import Overruling, Rule
from annotator.rules.rewriting import Changes, Rewriter
from annotator.rules.words import Said, Trusted, Words
from corpora import ledger, search
from corpora.database import listed
from corpora.decisions import STANDING
from corpora.models import Decision, Project, Token
from corpora.pretagging import taggable_chunks
from corpora.reading import accepted_tags
from corpora.refusal import Refused
from corpora.tally import CERTAIN
from taggers.arrays import Bools, Floats, Ints
from taggers.tags import extends

_KEPT = "token__sentence__document__upload__keeps_tags"
# With fewer changes on checked words, chance decides whether a rule fixes more than it breaks.
ENOUGH_TRIALS = 10
# A gain must be this many standard errors. Errors come in runs, such as a name or a table that
# the model in use has learned since, so the errors are taken between stretches of so many slots.
CLEAR_GAIN = 2
STRETCH = 1000
# The model's own opinion of a rule's tag counts as this many trials of the rule.
MODEL_TRIALS = 2


class Trials(NamedTuple):
    changed: int = 0
    fixed: int = 0
    broken: int = 0


def band(tag_doubt: Ints | int) -> Ints:
    """0 where the model is sure and 1 where it is not. A rule fares very differently in the two."""
    return np.greater(tag_doubt, LOW_DOUBT).astype(int)


def risk(trials: Sequence[Sequence[int]], tag_doubt: int, chance: float) -> float:
    """That a rule's tag is wrong, on a word for which the model gives that tag this `chance`."""
    changed, fixed, _ = trials[int(band(tag_doubt))] if trials else Trials()
    return 1 - (fixed + MODEL_TRIALS * chance) / (changed + MODEL_TRIALS)


class Score(NamedTuple):
    changes: Changes  # on checked words
    fixed: Bools
    broken: Bools
    # By `band`, without the words that were picked for being wrong.
    trials: list[Trials]
    is_clear: bool  # whether those show a gain that is no luck

    @property
    def total(self) -> Trials:
        return Trials(len(self.fixed), int(self.fixed.sum()), int(self.broken.sum()))

    @property
    def credit(self) -> list[Trials]:
        """The trials that may lower a doubt."""
        return self.trials if self.is_clear else []

    @property
    def harm(self) -> str:
        """Why the rule must not be on, if that is so."""
        changed, fixed, broken = self.total
        if changed < ENOUGH_TRIALS or broken <= fixed:
            return ""
        return f"On checked words it breaks {broken:,} tags and fixes only {fixed:,}."

    def expected(self, tag_doubts: Ints) -> tuple[float, float]:
        """The tags that it will fix and break among words with these doubts."""
        changed, fixed, broken = np.array(self.trials).T
        # Where it is untried, the model is taken at its word.
        right = np.bincount(band(tag_doubts), 1 - tag_doubts / CERTAIN, 2)
        each = np.bincount(band(tag_doubts), minlength=2) / np.maximum(changed, 1)
        return float(each @ fixed), float(np.where(changed, each * broken, right).sum())


class Evidence:
    """A project's text at one moment, on which to try rules and classes.

    Of a large project it is a sample, but the members of classes come from all checked words.
    """

    def __init__(self, project: Project, *, for_page: bool = False) -> None:
        self.project, self.accepted = project, accepted_tags(project.pk)
        self._copy = search.at_once(project) if for_page else search.current(project)
        self._words = sampling.PAGE_WORDS if for_page else sampling.JOB_WORDS
        self.trusted, self.is_behind = Trusted(project, self._copy), self._copy.behind > 0

    @cached_property
    def _sample(self) -> sampling.Sample:
        return sampling.sample(self._copy, self._words)

    @property
    def is_sample(self) -> bool:
        return self._sample.even is not None

    @cached_property
    def stored(self) -> Words:
        return Words.stored(self.project, self._sample.copy)

    @cached_property
    def classes(self) -> list[Members]:
        return [Members(each, self.trusted) for each in self.project.word_classes.filter(on=True)]

    def _about(self, rows: QuerySet[Any, Any], slots: Bools) -> list[Any]:
        """The project's rows, and in a sample not many more than those about these tokens."""
        if not self.is_sample:
            return list(rows.filter(project=self.project))
        # The project is left out of the condition, or SQLite would go through all its rows.
        return [
            row for some in sampling.covering(self.stored.ids[slots]) for row in rows.filter(some)
        ]

    @cached_property
    def _before_overruling(self) -> list[Said]:
        said = Overruling.objects.values_list(
            "token",
            Coalesce("tag_before__successor", "tag_before"),
            "lemma_before",
            "tag_doubt_before",
        )
        return self._about(said, self.stored.ids > 0) if self.project.overrulings.exists() else []

    @cached_property
    def drafted(self) -> Words:
        """As tagging sees it: checked words as they are, and others as the model gave them."""
        return self.stored.after(self._before_overruling, checked=False)

    def _in_chunks(self, ids: Iterable[int]) -> Bools:
        pieces = self._sample.copy.pieces
        sizes = np.array([piece.stop - piece.start for piece in pieces.values()], int)
        return np.repeat(np.isin(list(pieces), list(ids)), sizes)

    @cached_property
    def weights(self) -> Floats:
        """How many of the project's words each slot stands for. A checked one is only itself."""
        _, even, scale = self._sample
        return np.where(self.stored.checked, 1, scale * (even is None or self._in_chunks(even)))

    def count(self, slots: Ints) -> int:
        return round(float(self.weights[slots].sum()))

    @cached_property
    def taggable(self) -> Bools:
        """The unchecked words outside the files that keep another tagger's tags."""
        chunks, even = taggable_chunks(self.project), self._sample.even
        chunks = chunks if even is None else chunks.filter(pk__in=listed(even))
        return self._in_chunks(chunks.values_list("pk", flat=True)) & ~self.stored.checked

    @cached_property
    def _blind(self) -> tuple[Words, Bools]:
        """With no right answer in it, and the slots whose whole sentence was checked."""
        text, crossed = self.drafted, held_out(self.project)
        answers = np.flatnonzero(text.checked)
        text = text.saying(answers, answers * 0, [""] * len(answers), answers * 0)
        # Finding each decision's upload takes most of the time.
        kept = F(_KEPT) if self.project.uploads.filter(keeps_tags=True).exists() else Value(False)
        decisions = Decision.objects.annotate(stands=STANDING, kept=kept)
        rows = decisions.filter(created__gte=(crossed or self.project).created).values_list(
            "token",
            Coalesce("tag_before__successor", "tag_before", 0, output_field=IntegerField()),
            *("lemma_before", "doubt", "state_before", "stands", "kept"),
        )
        found = self._about(rows, text.checked)
        said = [row[:4] for row in found if row[4:] == (Token.State.MACHINE, True, False)]
        text = text.after(said, checked=True).after(self._before_overruling, checked=True)
        whole = np.zeros(len(text.ids), bool)
        if crossed:
            own = crossed.rows(text.ids)
            slots, own = np.flatnonzero(own >= 0), own[own >= 0]
            doubts = np.rint((1 - crossed.chance_of(own, crossed.tags[own])) * CERTAIN).astype(int)
            text = text.saying(slots, crossed.tags[own], crossed.lemmas[own].tolist(), doubts)
            whole[slots] = crossed.whole[own]
        return text, whole

    @property
    def blind(self) -> Words:
        return self._blind[0]

    @cached_property
    def testable(self) -> Bools:
        return (
            self.stored.checked
            & ~np.isin(self.stored.ids, self.trusted.left_out)
            & np.isin(self.stored.tags, list(self.accepted))
            & (self.blind.tags > 0)
        )

    @cached_property
    def fair(self) -> Bools:
        """A word that the model was sure of, and that someone decided, was most likely wrong."""
        text, whole = self._blind
        fair: Bools = self.testable & (whole | (band(text.doubts) == 1))
        return fair

    def _changes(self, rule: Rule, text: Words, free: Bools) -> Changes:
        """What is left for the rule by the classes, and by the rules that come before it."""
        free = free.copy()
        for members in self.classes:
            members.take(text, free)
        for earlier in self.project.rules.filter(on=True):
            if rule.pk is None or earlier.pk < rule.pk:
                Rewriter(earlier, self.accepted).changes(text, free, self.classes)
        return Rewriter(rule, self.accepted).changes(text, free, self.classes)

    def preview(self, rule: Rule) -> Changes:
        return self._changes(rule, self.drafted, self.taggable)

    def expected(self, score: Score, changes: Changes) -> tuple[float, float]:
        """The unchecked tags of the whole project that a rule will fix and break."""
        fixed, broken = score.expected(self.drafted.doubts[changes.slots])
        return self._sample.scale * fixed, self._sample.scale * broken

    def objections(self, members: Members) -> tuple[int, int]:
        """How often a class would object rightly and wrongly to the model's tags on checked words.

        Each is judged as if it were new text, so it does not make its own word a member.
        """
        text, slots = self.blind, np.flatnonzero(self.testable)
        slots = slots[np.isin(text.tags[slots], members.tag_ids)]
        belongs = np.isin(self.stored.tags[slots], members.tag_ids)
        rightly = members.blocks(text, slots[~belongs], text.tags[slots[~belongs]])
        forms, counts = np.unique(text.forms[slots[belongs]], return_counts=True)
        wrongly = members.refuses([text.spellings.words[form] for form in forms], unseen=True)
        return int(rightly.sum()), int(counts[wrongly].sum())

    def _right(self, slots: Ints, tags: Ints) -> Bools:
        pairs = zip(tags.tolist(), self.stored.tags[slots].tolist(), strict=True)
        return np.array([extends(self.accepted[a], self.accepted[b]) for a, b in pairs], bool)

    def score(self, rule: Rule) -> Score:
        text = self.blind
        slots, tags = self._changes(rule, text, self.testable)
        before, after = self._right(slots, text.tags[slots]), self._right(slots, tags)
        tells = ~(before & after)  # Both fit an answer that leaves a column open.
        slots, tags, before, after = slots[tells], tags[tells], before[tells], after[tells]
        fair = [self.fair[slots] & (band(text.doubts[slots]) == each) for each in (0, 1)]
        trials = [Trials(*(int(x.sum()) for x in (f, f & after, f & before))) for f in fair]
        gains = np.bincount(slots // STRETCH, (fair[0] | fair[1]) * (1.0 * after - before))
        enough = sum(each.changed for each in trials) >= ENOUGH_TRIALS
        is_clear = enough and bool(gains.sum() > CLEAR_GAIN * np.linalg.norm(gains))
        return Score(Changes(slots, tags), after, before, trials, is_clear)


def awaits_crossing(project: Project) -> bool:
    """Whether there is checked text of which no model has given its own analysis yet."""
    return is_stale(project) and held_out(project) is None


def switch_on(rule: Rule) -> None:
    """Raises Refused unless it can be scored and does no harm."""
    if awaits_crossing(rule.project):
        raise Refused("It has not been scored yet.")
    score = Evidence(rule.project).score(rule)
    if score.harm:
        raise Refused(score.harm)
    scored = {name: getattr(rule, name) for name in ("pk", "pattern", "tag", "old", "new")}
    with ledger.writing(rule.project_id):
        if not Rule.objects.filter(**scored).exists():
            raise Refused("It was changed just now. Look at its score again.")
        rule.trials, rule.tried_under = score.credit, rule.project.model
        actions.save(rule, ["trials", "tried_under"], on=True)
