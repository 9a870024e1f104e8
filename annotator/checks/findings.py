"""Turning a check's objections into findings."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from hashlib import sha256

from django.db.models import F, Q, QuerySet

from annotator.checks.base import Check, Objection, Scan
from annotator.checks.models import Finding
from corpora.models import Project, Token

# Open findings of one check: hours of work, and few enough to be counted after each decision.
MAX_OPEN = 1000
# PostgreSQL cannot index long texts.
LONGEST_KEY = 200
_SAID = ("message", "tag_id", "lemma", "offer_tag_id", "offer_lemma")
# Such a finding is never opened again.
_SETTLED = Q(state=Finding.State.DISMISSED) | Q(
    state=Finding.State.FIXED, seen=True, closed_by__token_version=F("token__version")
)

Analysis = tuple[int | None, str]


def is_on(project: Project, check_id: str) -> bool:
    return not project.check_statuses.filter(check_id=check_id, on=False).exists()


def _key(objection: Objection) -> str:
    key = objection.key
    return key if len(key) <= LONGEST_KEY else sha256(key.encode()).hexdigest()


def draft(project: Project, check_id: str, objection: Objection, analysis: Analysis) -> Finding:
    token_id, _, message, offer = objection
    finding = Finding(project=project, check_id=check_id, token_id=token_id, key=_key(objection))
    finding.message, (finding.tag_id, finding.lemma) = message, analysis
    finding.offer_tag_id, finding.offer_lemma = offer or (None, "")
    return finding


def _identity(finding: Finding) -> tuple[int, str, str]:
    return finding.token_id, finding.check_id, finding.key


def _said(finding: Finding) -> list[object]:
    return [getattr(finding, name) for name in _SAID]


def store(drafts: Sequence[Finding]) -> None:
    """Open or update these findings, except settled ones. Call inside `ledger.writing`."""
    settled = Finding.objects.filter(token__in={finding.token_id for finding in drafts})
    left = set(settled.filter(_SETTLED).values_list("token", "check_id", "key"))
    Finding.objects.bulk_create(
        [finding for finding in drafts if _identity(finding) not in left],
        update_conflicts=True,
        unique_fields=["token", "check_id", "key"],
        update_fields=[*_SAID, "state", "closed_by", "seen"],
    )


def most_objections(project: Project) -> int:
    """So many of a check's are enough to fill its queue, and to tell whether it has more."""
    return MAX_OPEN + 1 + project.findings.exclude(state=Finding.State.OPEN).count()


def _scanned(scan: Scan, token_ids: Sequence[int]) -> dict[int, Analysis]:
    column, words = scan.at(slots := scan.slots(token_ids)), scan.copy.lemmas.words
    rows = zip(token_ids, slots, column("tag").tolist(), column("lemma").tolist(), strict=True)
    return {pk: (tag or None, words[lemma]) for pk, slot, tag, lemma in rows if slot >= 0}


def drafting(scan: Scan, check: Check) -> Generator[None, None, list[Finding]]:
    """Its first objections that are not settled, one more than can be open. It pauses."""
    own = scan.project.findings.filter(check_id=check.id)
    passed, found = set(own.filter(_SETTLED).values_list("token", "key")), list[Objection]()
    for objection in check.with_pauses(scan):
        if objection is None:
            yield
        elif (complaint := (objection.token_id, _key(objection))) not in passed:
            passed.add(complaint)
            found.append(objection)
            if len(found) > MAX_OPEN:
                break
    scanned = _scanned(scan, [objection.token_id for objection in found])
    return [
        draft(scan.project, check.id, objection, scanned[objection.token_id])
        for objection in found
        if objection.token_id in scanned
    ]


class Update:
    """What must change for a check's open findings to be its objections. It is found unlocked."""

    def __init__(self, scan: Scan, check: Check, drafts: list[Finding]) -> None:
        self._scan, self._check_id = scan, check.id
        self.has_more = len(drafts) > MAX_OPEN
        still_open = scan.project.findings.filter(check_id=check.id, state=Finding.State.OPEN)
        ended = {_identity(finding): finding for finding in still_open}
        self._new: dict[int, list[Finding]] = defaultdict(list)
        for finding in drafts[:MAX_OPEN]:
            old = ended.pop(_identity(finding), None)
            if old is None or _said(old) != _said(finding):
                self._new[finding.token_id].append(finding)
        self._ended: dict[int, list[int]] = defaultdict(list)
        for finding in ended.values():
            self._ended[finding.token_id].append(finding.pk)
        self.token_ids = sorted(self._new.keys() | self._ended.keys())
        self._then = _scanned(scan, self.token_ids)

    def write(self, token_ids: Sequence[int]) -> None:
        """Call inside `ledger.writing`. A token that has changed since the scan is left alone."""
        if not is_on(self._scan.project, self._check_id):
            return
        rows = Token.objects.filter(pk__in=token_ids).values_list("pk", "tag", "lemma")
        now, then = {row[0]: row[1:] for row in rows}, self._then
        same = [pk for pk in token_ids if now.get(pk) == then.get(pk)]
        ended = [finding for pk in same for finding in self._ended[pk]]
        Finding.objects.filter(pk__in=ended, state=Finding.State.OPEN).delete()
        store([finding for pk in same for finding in self._new[pk]])


def drop_outdated(among: QuerySet[Finding]) -> None:
    """Those whose analysis tagging has replaced. Call inside `ledger.writing`."""
    still_open = among.filter(state=Finding.State.OPEN)
    rows = still_open.values_list("pk", "tag", "lemma", "token__tag", "token__lemma")
    Finding.objects.filter(pk__in=[row[0] for row in rows if row[1:3] != row[3:]]).delete()
