"""The dashboard's tables."""

from annotator.audits import status
from annotator.audits.models import Audit
from annotator.dashboard.people import people_of
from annotator.dashboard.situation import Situation
from annotator.dashboard.team import PEOPLE
from annotator.documents.progress import Progress, progress_of
from annotator.jobs.models import Job
from annotator.tables import Column, Table
from corpora.models import Document
from corpora.projects import visible_documents

ROWS, FEW_ROWS = 8, 5


def left(now: Situation) -> Table:
    return Table(
        "left",
        "What is left",
        [Column("Work", "label", link=lambda p: p.address), Column("Items", "items", "number")],
        now.parts,
        empty="Nothing waits in any queue or campaign.",
        help="A word that waits in several places counts in the first.",
    )


def documents(now: Situation) -> Table:
    def progress(document: Document) -> Progress:
        return progress_of([document], now.outlook)[0]

    def done(document: Document) -> float:
        workload = progress(document).with_unscored
        return document.tally.decided / workload if workload else 1.0

    columns = [
        Column("Document", "name", link=lambda document: now.page("read", document.pk)),
        Column("Words", "tally.words", "number"),
        Column("Decided", "tally.decided", "number"),
        Column("To review", lambda document: progress(document).to_review, "number"),
        Column("Progress", done, "progress"),
    ]
    rows = visible_documents(now.project.pk).filter(upload__gold=False).order_by("pk")
    empty = "Upload the text to be corrected under Documents."
    return Table("documents", "Documents", columns, rows, empty, rows_a_page=ROWS)


def people(now: Situation) -> Table:
    shown = ("Person", "Decisions", "An hour", "Compared", "Stood")
    return Table(
        "people",
        "People",
        [column for column in PEOPLE if column.title in shown],
        people_of(now.project, now.hours),
        empty="No decisions yet. Add correctors under People, or start yourself under Review.",
        help="Stood is the share of analyses that a second opinion or a ruling has upheld. The "
        "Team page has its interval.",
        rows_a_page=ROWS,
    )


def campaigns(now: Situation) -> Table:
    columns = [
        Column("Campaign", "name", link=lambda campaign: now.page("campaign", campaign.pk)),
        Column("Tokens", "size", "number"),
        Column("Left", "left", "number"),
        Column("Progress", "share", "progress"),
    ]
    empty = "None is open. The Errors page, under Quality, proposes some."
    return Table("campaigns", "Open campaigns", columns, now.campaigns, empty, rows_a_page=ROWS)


def _rate(title: str, kind: str, part: str) -> Column:
    return Column(title, lambda release: getattr(release.rates.get(kind), part, None), "share")


def releases(now: Situation) -> Table:
    def page(release: Audit) -> str:
        return now.page("audit", release.number)

    columns = [
        Column("Release", "name", link=page),
        Column("Frozen", "frozen", "time"),
        Column("Words", "words", "number"),
        Column("Sample", "size", "number"),
        _rate("Tag errors", "tag", "rate"),
        _rate("Lemma errors", "lemma", "rate"),
        _rate("Either", "either", "rate"),
        _rate("From", "either", "low"),
        _rate("To", "either", "high"),
    ]
    return Table(
        "releases",
        "Releases",
        columns,
        status.releases(now.project),
        empty="None yet. An audit, under Releases, measures the error rate for one.",
        help="A release’s error rates, with the 95% interval for either kind, are of the corpus as "
        "it was frozen. They say nothing of today’s.",
        rows_a_page=FEW_ROWS,
    )


def jobs(now: Situation) -> Table:
    def name(job: Job) -> str:
        return f"{job.get_kind_display()} {job.upload.name if job.upload else ''}".strip()

    columns = [
        Column("Job", name),
        Column("Asked for", "created", "time"),
        Column("State", lambda job: ": ".join(filter(None, [job.get_state_display(), job.error]))),
    ]
    rows = now.project.jobs.exclude(kind=Job.Kind.SHARE).order_by("-pk")
    rows = rows.select_related("upload").defer("upload__preview")
    return Table("jobs", "Jobs", columns, rows, "None has run yet.", rows_a_page=FEW_ROWS)
