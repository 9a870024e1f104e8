"""Making a campaign, with a first choice of tags and a first guideline."""

from collections import Counter
from functools import cached_property

import numpy as np

from annotator.campaigns import forecast
from annotator.campaigns.evidence import gather
from annotator.campaigns.models import LONGEST_NAME, Campaign
from annotator.campaigns.planning import name_for
from annotator.campaigns.practice import KEYS
from annotator.campaigns.selection import Selection, Text
from corpora import candidates, ledger
from corpora.models import Token

# The candidates of so many of the most doubtful tokens say what else these words may be.
LOOKED_AT = 1000
# The other tags are added until they take this share of the errors, or the keys run out.
RIVALS_COVER = 0.9
CONFUSIONS_NAMED = 3
FEW_CASES = 5


class Draft:
    """What a selection would make. Raises `QueryError`."""

    def __init__(self, text: Text, selection: Selection) -> None:
        self.text, self.selection, self.evidence = text, selection, gather(text)
        self._fits = text.fitting(selection)
        self.slots = np.flatnonzero(self._fits & text.unchecked)
        self.expected = float(forecast.expected(text, self.evidence, self.slots).sum())

    @property
    def name(self) -> str:
        return name_for(self.text, self.evidence, self.selection)[:LONGEST_NAME]

    @cached_property
    def doubtful_ids(self) -> list[int]:
        order = np.argsort(~self.text.at("tag_doubt", self.slots), kind="stable")
        return list(map(int, self.text.at("id", self.slots[order[:LOOKED_AT]])))

    @cached_property
    def confusions(self) -> Counter[tuple[int, int]]:
        """Those of the evidence that tokens like these had."""
        evidence, (word, tags, query) = self.evidence, self.selection
        like = evidence.wrong & np.isin(evidence.said, tags or self.text.tags(self.slots))
        if word or query:
            like &= np.isin(evidence.words, self.text.words(self._fits))
        return Counter(
            zip(evidence.said[like].tolist(), evidence.right[like].tolist(), strict=True)
        )

    def _rivals(self) -> dict[int, float]:
        """About how many of the tokens should have each tag instead of the one they have."""
        weights, today = np.zeros(len(self.text.tagset.today)), self.text.tagset.today
        rows = Token.objects.filter(pk__in=self.doubtful_ids).values_list("tag", "candidates")
        for own, packed in rows:
            for tag, _, percent in candidates.unpack(packed):
                weights[today[tag]] += (tag != own) * (percent or 0) / 100
        if not weights.any():  # Another tagger's output may come without candidates.
            text = self.text
            alike = text.checked & text.with_words(text.words(self.slots))
            weights += np.bincount(text.tags(alike), minlength=len(weights))
        # The evidence weighs as much as the tagger's own second thoughts, once it has some cases.
        weight = max(weights.sum(), 1) / max(self.confusions.total(), FEW_CASES)
        for (_, right), count in self.confusions.items():
            weights[right] += count * weight
        return {int(tag): float(weights[tag]) for tag in np.flatnonzero(weights)}

    @cached_property
    def tags(self) -> list[int]:
        """For a mini editor: the tags that the tokens have, and those that they may need."""
        usable, (word, targets, query) = self.text.tagset.assignable, self.selection
        if len(targets) == 2 and not (word or query):  # One against the other.
            return [tag for tag in targets if tag in usable]
        own = Counter(self.text.tags(self.slots).tolist())
        chosen = [tag for tag, _ in own.most_common() if tag in usable]
        rivals = {tag: weight for tag, weight in self._rivals().items() if tag in usable}
        most, missing = max(KEYS, len(chosen) * 2), sum(rivals[t] for t in rivals.keys() - chosen)
        for tag in sorted(rivals.keys() - chosen, key=lambda tag: -rivals[tag]):
            if len(chosen) < most and missing > (1 - RIVALS_COVER) * sum(rivals.values()):
                chosen.append(tag)
                missing -= rivals[tag]
        return chosen

    @property
    def guideline(self) -> str:
        tagset, lines = self.text.tagset, []
        for (said, right), _ in self.confusions.most_common(CONFUSIONS_NAMED):
            lines.append(f"Watch for {tagset.short(said)} that should be {tagset.short(right)}.")
        guided = [pk for pk in self.tags if tagset.rows[pk].guideline][:KEYS]
        own = [f"{tagset.short(pk)}: {tagset.rows[pk].guideline}" for pk in guided]
        last = "If no tag fits or you are not sure, flag the word."
        return "\n\n".join(filter(None, ["\n".join(lines), *own, last]))

    def start(self, name: str = "") -> tuple[Campaign, bool]:
        """Also whether it is new. An open one with the same tokens is given again."""
        text, (word, tags, query) = self.text, self.selection
        chosen, guideline = self.tags, self.guideline
        with ledger.writing(text.project.pk):
            for other in text.project.campaigns.filter(open=True, is_sample=False, query=query):
                same = text.selection_of(other)
                if (same.word.casefold(), set(same.tags)) == (word.casefold(), set(tags)):
                    return other, False
            campaign = text.project.campaigns.create(
                name=(name or self.name)[:LONGEST_NAME],
                word=word,
                targets=list(tags),
                query=query,
                guideline=guideline,
                size=len(self.slots),
                expected=self.expected,
            )
            campaign.tags.set(chosen)
        return campaign, True
