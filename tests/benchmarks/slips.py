"""What the consistency checks find of slips in checked words, and the relation check of errors."""

import random
from collections import defaultdict

from tests.benchmarks.scripted import Scripted  # isort: skip

from django.core.files.base import ContentFile

from annotator.checks.base import Scan
from annotator.checks.consistency import Inconsistent
from annotator.checks.disputed import Disputed
from annotator.checks.standing import Standing
from annotator.crossing.tasks import ask
from annotator.documents.actions import upload_file
from annotator.reports.relations import Improbable
from corpora import candidates, ledger
from corpora.database import update_rows
from corpora.models import Chunk, Token
from tests.benchmarks.measuring import DATA, SMALL_TREEBANKS
from tests.building import work

SHARE = 0.01
DECISIONS = 2000


def inject(scripted):
    """Give a share of the checked words a wrong analysis that is plausible. Returns their ids.

    A decided word gets the best wrong candidate, and a gold one what its form has elsewhere.
    """
    project, chance = scripted.project, random.Random(0)
    checked = project.tokens.exclude(state=Token.State.MACHINE).order_by("pk")
    rows = list(checked.values_list("pk", "form", "tag", "lemma", "candidates"))
    seen = defaultdict(list)
    for _, form, tag, lemma, _ in rows:
        seen[form.casefold()].append((tag, lemma))
    slips = []
    for pk, form, tag, _, packed in chance.sample(rows, len(rows)):
        options = [c[:2] for c in candidates.unpack(packed)] or seen[form.casefold()]
        if wrong := [option for option in options if option[0] != tag]:
            slips.append((*(wrong[0] if packed else chance.choice(wrong)), pk))
        if len(slips) >= SHARE * len(rows):
            break
    with ledger.writing(project.pk):
        update_rows(Token, ["tag_id", "lemma"], slips)
        ledger.revise(Chunk.objects.filter(document__project=project).values("pk"))
    return {pk for *_, pk in slips}


def _objected(check, scan):
    return {objection.token_id for objection in check().objections(scan)}


def _note(report, label, found, wrong):
    report.note(f"{label}: findings", len(found), ",")
    report.note(
        f"{label}: wrong, % of findings", 100 * len(found & wrong) / max(len(found), 1), ".0f"
    )
    report.note(f"{label}: found, % of wrong", 100 * len(found & wrong) / len(wrong), ".0f")


def relations(report, name, scripted, tuning):
    """The same text again, with the treebank's trees. The gold data has none."""
    project, count = (
        scripted.project,
        scripted.tokens.values("sentence").order_by().distinct().count(),
    )
    text = (DATA / name / ("train.conllu" if tuning else "test.conllu")).read_text()
    trees = "\n\n".join(text.strip().split("\n\n")[-count:]) + "\n\n"
    stored = upload_file(
        project, "trees.conllu", ContentFile(trees.encode()), gold=False, allow_duplicate=True
    )
    work("import", "tag")
    rows = (
        Token.objects.filter(sentence__document__upload=stored)
        .order_by("pk")
        .values_list("pk", "tag")
    )
    wrong = {
        pk
        for (pk, tag), (right, _) in zip(rows, scripted.truth.values(), strict=True)
        if tag != right
    }
    scan = Scan(project)
    found = _objected(Improbable, scan)
    low = {pk for pk, _ in rows} - set(
        scan.column("id")[Standing(scan).queued(scan.column)].tolist()
    )
    _note(report, f"{name} relations", found, wrong)
    _note(report, f"{name} relations, below the threshold", found & low, wrong & low)
    report.note(f"{name} below the threshold: wrong, %", 100 * len(wrong & low) / len(low), ".1f")


def slips(report, name, scripted):
    scripted.decide(
        scripted.tokens.order_by("-doubt", "pk").values_list("pk", flat=True)[:DECISIONS]
    )
    slipped = inject(scripted)
    ask(scripted.project)
    work("cross")
    scan = Scan(scripted.project)
    checked = set(scan.column("id")[Standing.checked(scan.column)].tolist())
    varying, disputed = _objected(Inconsistent, scan) & checked, _objected(Disputed, scan)
    report.note(f"{name} slips", len(slipped), ",")
    for label, found in (
        ("same context", varying),
        ("disputed", disputed),
        ("either", varying | disputed),
    ):
        _note(report, f"{name} {label}", found, slipped)


def measure(report, names=SMALL_TREEBANKS, *, tuning=False):
    for name in names:
        scripted = Scripted(name, tuning=tuning)
        relations(report, name, scripted, tuning)
        slips(report, name, scripted)
