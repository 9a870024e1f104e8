"""What a manager can ask for on the start and lexicon pages."""

from django.core.files import File
from django.db.models import QuerySet

from annotator.accounts.access import visible_projects
from annotator.accounts.models import Membership, User
from annotator.jobs.actions import active_jobs, request_job
from annotator.jobs.models import Job
from annotator.starting.borrowing import objection
from annotator.starting.models import LexiconFile
from annotator.starting.treebanks import repository_name
from corpora import ledger, lexicon
from corpora.formats import FormatError, check_size
from corpora.formats.base import clean
from corpora.models import Project
from corpora.stored_files import drop


def _refuse_while_active(project: Project, kind: Job.Kind) -> None:
    if active_jobs(project).filter(kind=kind).exists():
        raise FormatError(f"{kind.label} is under way. Wait for it, or cancel it.")


def fetch_treebank(project: Project, typed_name: str) -> None:
    name = repository_name(typed_name)
    with ledger.writing(project.pk):
        _refuse_while_active(project, Job.Kind.FETCH)
        project.treebanks.filter(fetched=None).delete()
        project.treebanks.create(name=name)
        request_job(project.pk, Job.Kind.FETCH)


def lenders(user: User, project: Project) -> QuerySet[Project]:
    """A model lists the words that it learned from, so only a manager may carry it off."""
    managed = Membership.objects.filter(user=user, role=Membership.Role.MANAGER).values("project")
    projects = visible_projects(user) if user.is_admin else Project.objects.filter(pk__in=managed)
    return projects.exclude(model=None).exclude(pk=project.pk).order_by("name")


def chosen_lender(user: User, project: Project, sent: str | None) -> Project:
    """The one whose id a form has sent."""
    if source := next((p for p in lenders(user, project) if str(p.pk) == sent), None):
        return source
    raise FormatError("Choose a project that you manage and that has a model.")


def borrow_model(project: Project, source: Project) -> None:
    """`source` must be among the person's `lenders`."""
    if cause := objection(project, source):
        raise FormatError(cause)
    with ledger.writing(project.pk):
        _refuse_while_active(project, Job.Kind.BORROW)
        project.loans.filter(file="").delete()
        project.loans.create(source=source, source_name=source.name)
        request_job(project.pk, Job.Kind.BORROW)


def return_loan(project: Project) -> None:
    """Train on this project's own checked words alone from now on."""
    with ledger.writing(project.pk):
        drop(project.loans.exclude(file=""))
        request_job(project.pk, Job.Kind.TRAIN)


def receive_lexicon(project: Project, name: str, content: "File[bytes]") -> LexiconFile:
    """Keep the file for its preview, in place of any that still waits for one."""
    check_size(name, content.size)
    received = LexiconFile(project=project, name=clean(name))
    received.file.save("lexicon", content, save=False)
    with ledger.writing(project.pk):
        unwanted = project.lexicon_files.all()
        if active_jobs(project).filter(kind=Job.Kind.LEXICON).exists():
            unwanted = unwanted.filter(confirmed=False)
        drop(unwanted)
        received.save()
    return received


def load_lexicon(received: LexiconFile, settings: dict[str, str], *, adds_tags: bool) -> None:
    with ledger.writing(received.project_id):
        waiting = LexiconFile.objects.filter(pk=received.pk, confirmed=False)
        if waiting.update(settings=settings, adds_tags=adds_tags, confirmed=True):
            request_job(received.project_id, Job.Kind.LEXICON)


def remove_entries(project: Project, word: str = "", tag: str = "") -> int:
    """Those that `lexicon.search` finds. A new model is trained without them."""
    removed = lexicon.remove(project, lexicon.search(project, word, tag))
    if removed and project.model_id:
        request_job(project.pk, Job.Kind.TRAIN)
    return removed
