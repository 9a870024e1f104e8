"""The Errors page: where the tagger goes wrong, and the plan that follows."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.campaigns import planning, sampling
from annotator.campaigns.evidence import (
    ENOUGH_WORDS,
    Evidence,
    by_word,
    by_word_and_tag,
    gather,
)
from annotator.campaigns.forms import SampleForm
from annotator.campaigns.progress import progress_of
from annotator.campaigns.selection import Text, address
from annotator.forms import problems, whole_number
from annotator.tables import Column, Table, render_tables
from corpora.refusal import Refused
from taggers.confusion import by_label

_PRECISION = [Column("Precision", "precision", "accuracy"), Column("Recall", "recall", "accuracy")]
_ERRORS = [Column("Errors", "errors", "number"), Column("Share of errors", "share", "share")]
_BY_LABEL = [
    Column("Given", "given", "number"),
    *_PRECISION,
    *_ERRORS,
    Column("Should have been", "confusions", "tag"),
]


def _plan(text: Text, evidence: Evidence, share: float) -> Table:
    columns = [
        Column("Campaign", "name"),
        Column("Tokens to inspect", "tokens", "number"),
        Column("Errors expected to go", "errors", "number"),
        Column("Tokens so far", "share_of_tokens", "share"),
        Column("Errors so far", "share_of_errors", "share"),
    ]
    return Table(
        "plan",
        "Proposed campaigns",
        columns,
        planning.propose(text, evidence, share),
        empty="Nothing to propose: open campaigns take up this effort, or no errors are expected.",
        help="Each row leaves out the tokens of open campaigns and of the rows above it. The last "
        "two columns add those in, as shares of all unchecked tokens and of their expected errors. "
        "For the same effort the review queue finds more errors, but finishes no tag or word.",
        rows_a_page=planning.MOST_CAMPAIGNS,
        actions="campaigns/proposal.html",
    )


def _scores(text: Text, evidence: Evidence) -> dict[str, Table]:
    pk, tagset, said, right = text.project.pk, text.tagset, evidence.said, evidence.right
    tag = Column("Tag", "name", "tag", lambda row: address(pk, tags=[row.key]))
    word = Column("Word", "name", link=lambda row: address(pk, row.name))
    words = [word, Column("Tokens", "given", "number"), Column("Right", "precision", "accuracy")]
    words += [*_ERRORS, Column("Given → should have been", "confusions", "tag")]
    pairs = [Column("Word and tag", "name", "tag"), *_BY_LABEL]
    names, classes = tagset.classes
    main = Column("Class", "name", "tag", lambda row: address(pk, tags=tagset.of_class(row.key)))
    listed = [
        ("classes", "Word classes", [main, *_BY_LABEL]),
        ("tags", "Tags", [tag, *_BY_LABEL]),
        ("words", "Words with errors", words),
        ("pairs", "Those words, by tag", pairs),
    ]
    rows = [
        by_label(classes[said], classes[right], names.__getitem__) if tagset.is_rich else [],
        by_label(said, right, tagset.short),
        by_word(evidence, text),
        by_word_and_tag(evidence, text),
    ]
    helps = {"classes": "A wrong tag of the right class is no error in this table."}
    return {
        name: Table(name, title, columns, found, help=helps.get(name, ""), rows_a_page=12)
        for (name, title, columns), found in zip(listed, rows, strict=True)
        if found
    }


def errors(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    text, effort = Text(project, wait=False), min(whole_number(request, "effort"), 100)
    evidence, share = gather(text), effort / 100 or planning.USUAL_SHARE
    samples = project.campaigns.filter(is_sample=True, open=True)
    context = {
        "project": project,
        "evidence": evidence,
        "enough": ENOUGH_WORDS,
        "under_way": [found for each in samples if (found := progress_of(text, each)).left],
        "has_text": (text.tagged & text.unchecked).any(),
        "is_behind": text.copy.behind,
        "form": SampleForm(),
        "effort": round(100 * share),
        "plan": _plan(text, evidence, share),
    }
    return render_tables(request, "campaigns/errors.html", context | _scores(text, evidence))


@require_POST
def draw_sample(request: HttpRequest, project_id: int) -> HttpResponse:
    project, form = project_for_manager(request, project_id), SampleForm(request.POST)
    try:
        if not form.is_valid():
            raise Refused(problems(form))
        runs = form.cleaned_data["unit"] == "runs"
        campaign = sampling.draw(project, form.cleaned_data["words"], runs=runs)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("errors", project_id)
    return redirect("campaign", project_id, campaign.pk)
