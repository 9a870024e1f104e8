"""Drawing running text to be checked word by word."""

import numpy as np

from annotator.campaigns.models import Campaign, Sampled
from annotator.campaigns.selection import Text
from corpora import ledger
from corpora.database import insert_rows
from corpora.models import Decision, Project, Token
from corpora.refusal import Refused
from corpora.tally import CERTAIN
from taggers.arrays import Ints

USUAL_WORDS, MOST_WORDS = 5000, 20_000
RUN_SENTENCES = 10
GUIDELINE = (
    "Check every word, also the easy ones. This sample measures where the tagger goes wrong. "
    "A sentence counts once all its words are checked."
)


def _draw(text: Text, words: int, run: int, random: np.random.Generator) -> Ints:
    """Token ids. Decided words stay in, or the sample would lack the hard ones."""
    earlier = Sampled.objects.filter(campaign__project=text.project).values_list("token", flat=True)
    unfit = (text["state"] == Token.State.GOLD) | (text.unchecked & (text["tag"] == 0))
    sentences = np.cumsum(text["bond"] == 0)
    taken = sentences[unfit | text.among(list(earlier))]
    slots = np.flatnonzero((text["bond"] > 0) & ~np.isin(sentences, taken))
    _, units, sizes = np.unique(sentences[slots] // run, return_inverse=True, return_counts=True)
    order = random.permutation(len(sizes))
    wanted = np.searchsorted(np.cumsum(sizes[order]), words) + 1
    turns = np.argsort(order)[units]
    drawn = np.flatnonzero(turns < wanted)
    return text["id"][slots[drawn[np.argsort(turns[drawn], kind="stable")]]]


def _machine_said(token_ids: list[int]) -> dict[int, tuple[int, int]]:
    """The tag and its doubt. Tagging passes a decided token by, so that still has its doubt."""
    tokens = Token.objects.filter(pk__in=token_ids)
    decisions = Decision.objects.filter(token__in=tokens.exclude(state=Token.State.MACHINE))
    first = dict(decisions.order_by("-token_version").values_list("token", "tag_before"))
    rows = tokens.values_list("pk", "tag", "tag_doubt")
    return {pk: (tag, doubt) for pk, now, doubt in rows if (tag := first.get(pk, now))}


def draw(project: Project, words: int, *, runs: bool = False, seed: int | None = None) -> Campaign:
    """A sample that is under way is given again, so that a second click draws nothing."""
    text = Text(project)
    for campaign in project.campaigns.filter(is_sample=True, open=True):
        if text.left_in(campaign).any():
            return campaign
    before = project.campaigns.filter(is_sample=True).count()
    ids = _draw(text, words, RUN_SENTENCES if runs else 1, np.random.default_rng(seed))
    with ledger.writing(project.pk):
        samples = project.campaigns.filter(is_sample=True)
        if samples.count() > before:
            return samples.latest("pk")
        if not (said := _machine_said(ids.tolist())):
            raise Refused("No tagged text is left to draw from. Upload text and let it be tagged.")
        left = text.among(list(said)) & text.unchecked
        campaign = project.campaigns.create(
            name=f"Sample {before + 1}",
            is_sample=True,
            guideline=GUIDELINE,
            size=int(left.sum()),
            expected=text["tag_doubt"][left].sum() / CERTAIN,
        )
        rows = [(campaign.pk, pk, *said[pk]) for pk in ids.tolist() if pk in said]
        insert_rows(Sampled, ("campaign_id", "token_id", "tag_id", "tag_doubt"), rows)
    return campaign
