"""What waits in each of a project's queues."""

from django.db.models import Q, QuerySet

from annotator.checks.models import Finding
from annotator.review.models import Queue
from annotator.review.outlook import outlook
from corpora.models import Project, Token, Upload


class Queues:
    """A project's queues under its present threshold."""

    def __init__(self, project: Project) -> None:
        self.project, self.outlook = project, outlook(project)
        self._flagged = Q(pk__in=project.flags.filter(open=True).values("token"))
        self._drawn = Q(pk__in=project.spot_checks.filter(answer=None).values("token"))
        threshold = self.outlook.threshold
        # Every measure is at most `doubt`, so naming both lets the index serve.
        above = {"doubt__gt": threshold, f"{self.outlook.measure}__gt": threshold}
        self._doubtful = Q(state=Token.State.MACHINE, **above)

    def _unscored(self) -> Q:
        """Words without a score that no model is about to tag."""
        uploads = self.project.uploads.filter(state=Upload.State.READY, gold=False)
        uploads = uploads.filter(keeps_tags=True) if self.project.model_id else uploads
        return Q(state=Token.State.MACHINE, doubt=0, sentence__document__upload__in=uploads)

    def _waiting_in(self, queue: str) -> Q:
        findings = self.project.findings.filter(state=Finding.State.OPEN)
        return {
            Queue.REVIEW: self._doubtful & ~self._flagged & ~self._drawn,
            Queue.FINDINGS: Q(pk__in=findings.values("token")) & ~self._flagged,
            Queue.FLAGS: self._flagged,
            Queue.SPOT: self._drawn & ~self._flagged,
            Queue.HAND: self._unscored() & ~self._flagged,
        }[Queue(queue)]

    def tokens(self, queue: str) -> QuerySet[Token]:
        """The tokens of a queue, with those that come first in front."""
        if queue == Queue.REVIEW:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("-doubt")
        if queue == Queue.HAND:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("pk")
        return Token.objects.filter(self._waiting_in(queue)).order_by("state", "pk")

    def _by_hand(self) -> int:
        """From the tallies, as there may be millions."""
        untagged = self.outlook.tally.untagged
        if untagged and self.project.model_id:
            kept = {"upload__keeps_tags": True, "upload__state": Upload.State.READY}
            untagged = sum(d.tally.untagged for d in self.project.documents.filter(**kept))
        return untagged and untagged - Token.objects.filter(self._flagged, self._unscored()).count()

    def sizes(self) -> dict[str, int]:
        counted = (Queue.FINDINGS, Queue.FLAGS, Queue.SPOT)
        elsewhere = Token.objects.filter(self._flagged | self._drawn).filter(self._doubtful)
        return {
            Queue.REVIEW.value: self.outlook.to_review - elsewhere.count(),
            **{queue.value: self.tokens(queue).count() for queue in counted},
            Queue.HAND.value: self._by_hand(),
        }
