from django.db import models
from django.utils import timezone

from corpora.models import Project, Token, unique_path
from taggers.sampling import Rate


class Audit(models.Model):
    """A frozen copy of the corpus with its sample. Once released, it is the release."""

    class Stage(models.TextChoices):
        FREEZING = "freezing", "Freezing the corpus"
        JUDGING = "judging", "Being judged"
        JUDGED = "judged", "Ready for release"
        RELEASING = "releasing", "Being released"
        RELEASED = "released"
        ABANDONED = "abandoned"

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    number = models.PositiveIntegerField(default=1)
    created = models.DateTimeField(default=timezone.now)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.JUDGING)
    # Its sample is whole, and its questions are being asked. `move_to` keeps it in step.
    judging = models.BooleanField(default=False)

    # What the manager asked for.
    margin = models.FloatField(default=0.01)
    with_gold = models.BooleanField(default=False)
    format = models.CharField(max_length=20, blank=True)
    remarks = models.BooleanField(default=False)

    seed = models.BigIntegerField(default=0)
    frozen = models.DateTimeField(null=True)
    words = models.PositiveBigIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)
    # What `facts.of` found at the freeze, and the tags' names then, by id.
    facts = models.JSONField(default=dict)
    tag_names = models.JSONField(default=dict)
    # What `figures.of` found when judging ended.
    figures = models.JSONField(default=dict)

    name = models.CharField(max_length=100, blank=True)
    # For the statement: what the corpus is, or why the audit was abandoned.
    note = models.TextField(blank=True)
    ended = models.DateTimeField(null=True)
    # The first is there from the freeze until the end, and the second once it is released.
    frozen_copy = models.FileField(upload_to=unique_path, blank=True, db_default="")
    archive = models.FileField(upload_to=unique_path, blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    statement = models.JSONField(default=dict)

    # The last question whose judgement has reached the corpus, and whether all have.
    applied_to = models.BigIntegerField(default=0)
    applied = models.BooleanField(default=False)

    def move_to(self, stage: "Audit.Stage") -> None:
        """Saves all fields, so call it inside `ledger.writing` on a row that was read there."""
        self.stage, self.judging = stage, stage == self.Stage.JUDGING
        self.save()

    @property
    def is_deleted(self) -> bool:
        """Of a deleted release only the name and the figures are left, for later statements."""
        return self.stage == self.Stage.RELEASED and not self.archive

    @property
    def rates(self) -> dict[str, Rate | None]:
        """For `tag`, `lemma` and `either`, once all is judged. They hold for the frozen copy."""
        overall = self.figures.get("error_rates", {}).get("all", {})
        return {kind: values and Rate(**values) for kind, values in overall.items()}


class SampledWord(models.Model):
    """A word of a sample as it was frozen and judged. It outlasts its token and its tags."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="sample")
    # From 1, through all released files in their order.
    number = models.PositiveBigIntegerField()
    token_id = models.BigIntegerField()
    document_id = models.BigIntegerField()
    file = models.TextField()
    document = models.TextField()
    sentence = models.PositiveIntegerField()
    position = models.PositiveIntegerField()
    form = models.TextField()
    state = models.PositiveSmallIntegerField(choices=Token.State)
    tag_id = models.BigIntegerField(null=True)
    tag = models.TextField(blank=True)
    lemma = models.TextField(blank=True)

    judged_tag_id = models.BigIntegerField(null=True)
    judged_tag = models.TextField(blank=True)
    judged_lemma = models.TextField(blank=True)
    tag_wrong = models.BooleanField(null=True)
    # None also where the word has a lemma and the judge gave none.
    lemma_wrong = models.BooleanField(null=True)
    ruled = models.BooleanField(default=False)

    @property
    def wrong(self) -> bool:
        return bool(self.tag_wrong or self.lemma_wrong)

    @property
    def state_name(self) -> str:
        return STATES[self.state]


STATES: dict[int, str] = {
    Token.State.MACHINE: "unchecked",
    Token.State.DECIDED: "decided",
    Token.State.GOLD: "gold",
}
