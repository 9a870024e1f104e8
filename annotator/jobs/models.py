from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpora.models import Project, Upload
from corpora.projects import PARTLY_STORED

ACTIVE = Q(state__in=["queued", "running"])


class Job(models.Model):
    class Kind(models.TextChoices):
        READ = "read", "Reading files"
        IMPORT = "import", "Importing"
        DISCARD = "discard", "Clearing away"
        TAG = "tag", "Tagging"
        TRAIN = "train", "Training"
        CHECK = "check", "Running the checks"
        DELETE = "delete", "Deleting"
        FETCH = "fetch", "Downloading a treebank"
        BORROW = "borrow", "Copying a model"
        LEXICON = "lexicon", "Loading a lexicon"
        TAGSET = "tagset", "Changing the tagset"
        CROSS = "cross", "Cross-validating"
        FREEZE = "freeze", "Freezing the corpus"
        RELEASE = "release", "Finishing the audit"
        LAB = "lab", "Running an experiment"
        HELP = "help", "Preparing helper taggers"
        RULES = "rules", "Learning rules"
        SHARE = "share", "Tagging for an import"

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=10, choices=Kind)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="jobs")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    dismissed = models.BooleanField(default=False)
    # Requested while running, when it may have read its input already: another run follows.
    again = models.BooleanField(default=False)
    # For training: updating the model in use will do.
    quick = models.BooleanField(default=False)
    # For tagging: it works beside the project's first such job, if a worker has time for it.
    extra = models.BooleanField(db_default=False, default=False)

    # Rises with each claim. A worker may write only while it holds the latest attempt.
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    lease_until = models.DateTimeField(null=True)
    # Until then a waiting job is kept for `worker`, or without one, is not started at all.
    held_until = models.DateTimeField(null=True)

    created = models.DateTimeField(default=timezone.now)
    in_line_since = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=ACTIVE & Q(upload=None, extra=False) & ~Q(kind="lab"),
                name="one_active_job",
            )
        ]
        indexes = [
            models.Index(fields=["state", "in_line_since"], name="job_line"),
            models.Index(fields=["project", "kind", "created"], name="job_history"),
        ]

    @property
    def must_finish(self) -> bool:
        """Stopping would leave something half removed."""
        return self.kind in (self.Kind.DISCARD, self.Kind.DELETE)

    @property
    def left_a_part(self) -> bool:
        """Of an import that has stopped: people had begun on its file, so that was kept."""
        return Upload.objects.filter(PARTLY_STORED, pk=self.upload_id or 0).exists()

    @property
    def dismissable(self) -> bool:
        return not (self.must_finish or self.kind in LEAVE_WORK or self.left_a_part)

    @property
    def active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)


class Parcel(models.Model):
    """Sentences that an import would like another worker to tag. It may be lost at any time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    version = models.BigIntegerField()  # The id of the model that is to tag them.
    sentences = models.BinaryField()
    taken = models.BooleanField(default=False)
    tagged = models.BinaryField(null=True)


# Stopping one of these leaves work half done, until it is run again.
LEAVE_WORK = (Job.Kind.TAG, Job.Kind.TAGSET, Job.Kind.FREEZE, Job.Kind.RELEASE)
# Nobody has to wait for these before they review.
ON_THE_SIDE = (
    *(Job.Kind.CHECK, Job.Kind.CROSS, Job.Kind.FREEZE),
    *(Job.Kind.RELEASE, Job.Kind.RULES, Job.Kind.HELP),
)
# These cannot give way, so they have a worker of their own and never hold up an import or tagging.
_LONG = [Job.Kind.TRAIN, Job.Kind.FETCH, Job.Kind.CROSS, Job.Kind.RULES]
# Experiments take minutes and must hold up nothing. Their worker runs only while there are some.
LAB_QUEUE = "laboratory"
QUEUES: dict[str, list[Job.Kind]] = {
    "documents": [kind for kind in Job.Kind if kind not in (*_LONG, Job.Kind.LAB)],
    "training": _LONG,
    LAB_QUEUE: [Job.Kind.LAB],
}
