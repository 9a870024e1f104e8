"""What waits in each of a project's queues."""

from collections.abc import Collection

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.checks.models import Finding
from annotator.recent import MANY_WORDS, recent
from annotator.review.models import Flag, Queue, has_open_flag
from annotator.review.outlook import outlook
from corpora import outside
from corpora.models import EditedToken, Project, Token, Upload
from corpora.projects import visible_documents

# Splitting a tag can flag 200,000 words, which are too many to count or sort for each screenful.
MANY_FLAGS = 5000
MANY_FINDINGS = 500


def flagged_words(project_ids: Collection[int]) -> dict[int, int]:
    """By project. The flag of one that was split or joined stays open, in case of an undo."""
    # Through the few edits, so as not to read every flagged token.
    retired = EditedToken.objects.filter(token=OuterRef("token"), token__state=Token.State.RETIRED)
    flags = Flag.objects.filter(~Exists(retired), project__in=project_ids, open=True)
    return dict(flags.values_list("project").annotate(Count("token", distinct=True)))


class Queues:
    """A project's queues under its present threshold."""

    def __init__(self, project: Project) -> None:
        self.project, self.outlook = project, outlook(project)
        self._flagged = Q(pk__in=project.flags.filter(open=True).values("token"))
        self._unflagged = ~has_open_flag()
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
        if queue == Queue.FINDINGS:
            findings = self.project.findings.filter(state=Finding.State.OPEN)
            return Q(pk__in=findings.values("token")) & self._unflagged
        if queue == Queue.HAND:
            return self._unscored() & self._unflagged
        return {
            Queue.REVIEW: self._doubtful & self._unflagged & ~self._drawn,
            Queue.FLAGS: self._flagged,
            Queue.SPOT: self._drawn & self._unflagged,
        }[Queue(queue)]

    def tokens(self, queue: str) -> QuerySet[Token]:
        """The tokens of a queue, with those that come first in front."""
        if queue == Queue.REVIEW:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("-doubt")
        if queue == Queue.HAND:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("pk")
        return Token.objects.filter(self._waiting_in(queue)).order_by("state", "pk")

    def _awaiting_hands(self) -> int:
        """From the tallies, as there may be millions."""
        untagged = self.outlook.tally.untagged
        if untagged and self.project.model_id:
            kept = visible_documents(self.project.pk).filter(upload__keeps_tags=True)
            return outside.summed(kept).untagged
        return untagged

    def _count(self, among: Q) -> dict[str, int]:
        # As a filter, the doubt could make the database walk all doubtful tokens.
        counts = {"all": Count("pk"), "doubtful": Count("pk", filter=self._doubtful)}
        return Token.objects.filter(among).aggregate(**counts)

    def sizes(self) -> dict[str, int]:
        by_hand = self._awaiting_hands()

        def count_flagged() -> dict[str, int]:
            if not (words := flagged_words([self.project.pk]).get(self.project.pk)):
                return dict.fromkeys(["all", "doubtful", "unscored"], 0)
            # Flags come in such numbers only on checked words, which are in no other count.
            newest = self.project.flags.filter(open=True).order_by("-pk")[:MANY_FLAGS]
            among = Q(pk__in=newest.values("token"))
            unscored = Token.objects.filter(among, self._unscored())
            return self._count(among) | {
                "all": words,
                "unscored": by_hand and unscored.count(),
            }

        flagged = recent(self.project, "flagged", count_flagged, lambda n: n["all"] > MANY_FLAGS)
        is_large, open_ones = self.outlook.tally.words > MANY_WORDS, self.tokens(Queue.FINDINGS)
        findings = recent(
            self.project, "findings", open_ones.count, lambda n: is_large and n > MANY_FINDINGS
        )
        drawn = self._count(self._waiting_in(Queue.SPOT))
        elsewhere = flagged["doubtful"] + drawn["doubtful"]
        return {
            Queue.REVIEW.value: max(0, self.outlook.to_review - elsewhere),
            Queue.FINDINGS.value: findings,
            Queue.FLAGS.value: flagged["all"],
            Queue.SPOT.value: drawn["all"],
            Queue.HAND.value: max(0, by_hand - flagged["unscored"]),
        }
