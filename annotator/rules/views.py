from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.crossing.tasks import ask
from annotator.forms import posted
from annotator.jobs.actions import active_jobs, last_job, unresolved_failures
from annotator.jobs.models import Job
from annotator.recent import MANY_WORDS
from annotator.rules import actions, offers, proposals, scoring, tables
from annotator.rules.classes import NUMERAL, Members
from annotator.rules.forms import ClassForm, RuleForm, WordsForm
from annotator.rules.models import Rule, WordClass
from annotator.rules.scoring import Evidence
from annotator.tables import render_tables
from corpora import ledger
from corpora.models import Project
from corpora.refusal import Refused
from corpora.search import QueryError

AGAIN = "Unchecked words are tagged again."


def _page(project: Project, *kinds: Job.Kind, **context: Any) -> dict[str, Any]:
    jobs, failures = active_jobs(project), unresolved_failures(project)
    shown = {"jobs": list(jobs.filter(kind__in=kinds)), "failures": failures.filter(kind__in=kinds)}
    return {"project": project, "every": 2} | shown | context


def word_classes(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    context = _page(project, Job.Kind.TAG, classes=tables.classes(project))
    asked = request.GET.keys() & {"propose", "csv", "proposed-page"}
    if not asked and ledger.totals(project.pk).words > MANY_WORDS:
        context["can_propose"] = True
    elif not request.headers.get("HX-Request"):  # The progress bar's reloads need no proposals.
        context["proposed"] = tables.proposed(proposals.proposals(Evidence(project, for_page=True)))
    return render_tables(request, "rules/classes.html", context)


def _class_preview(word_class: WordClass) -> dict[str, Any]:
    evidence = Evidence(word_class.project, for_page=True)
    members = Members(word_class, evidence.trusted)
    slots, assessed = members.outsiders(evidence.drafted), proposals.assess(evidence, members)
    if members.problem:
        raise QueryError(members.problem)
    return {
        "evidence": evidence,
        "objected": evidence.count(slots),
        "retagged": evidence.count(slots[evidence.taggable[slots]]),
        "assessed": assessed,
        "outsiders": tables.outsiders(evidence, members, slots),
        "members": tables.members(members),
    }


def word_class(
    request: HttpRequest, project_id: int, class_id: int | None = None
) -> HttpResponseBase:
    """A GET with the form's fields previews them."""
    project = project_for_manager(request, project_id)
    stored = (
        get_object_or_404(project.word_classes, pk=class_id)
        if class_id
        else WordClass(project=project)
    )
    data = posted(request) or (request.GET if "tags" in request.GET else None)
    initial = {"pattern": NUMERAL} if "numerals" in request.GET else None
    form, preview = ClassForm(data, instance=stored, initial=initial), {}
    try:
        if form.is_valid() or (class_id and not form.is_bound):
            preview = _class_preview(form.instance)
    except QueryError as error:
        preview = {"problem": str(error)}
    if request.method == "POST" and "members" in preview:
        actions.save(form.instance, ["tags", "pattern"], on=True)
        messages.success(request, f"Saved the class. {AGAIN}")
        return redirect("word-class", project.pk, stored.pk)
    context = {"project": project, "form": form, "word_class": stored, "words": WordsForm()}
    return render_tables(request, "rules/class.html", context | preview)


@require_POST
def list_words(request: HttpRequest, project_id: int, class_id: int) -> HttpResponse:
    stored = get_object_or_404(project_for_manager(request, project_id).word_classes, pk=class_id)
    form, strike = WordsForm(request.POST), "strike" in request.POST
    if form.is_valid():
        actions.list_words(stored, words := form.cleaned_data["words"], members=not strike)
        named = f"“{min(words)}”" if len(words) == 1 else f"{len(words):,} words"
        messages.success(request, f"{'Struck' if strike else 'Added'} {named}. {AGAIN * stored.on}")
    else:
        messages.error(request, f"Words: {form.errors['words'][0]}")
    return redirect("word-class", project_id, class_id)


@require_POST
def delete_class(request: HttpRequest, project_id: int, class_id: int) -> HttpResponse:
    stored = get_object_or_404(project_for_manager(request, project_id).word_classes, pk=class_id)
    actions.delete(stored)
    messages.success(request, f"Deleted the class. {AGAIN * stored.on}")
    return redirect("word-classes", project_id)


def _save_rule(request: HttpRequest, form: RuleForm) -> HttpResponse:
    rule = form.instance
    if form.changed_data == ["note"]:
        rule.save(update_fields=["note"])
    elif form.has_changed():
        actions.save(rule, ["pattern", "tag", "old", "new", "note"], on=False)
        rule.overrulings.update(rule=None)  # They were the work of another rule.
        messages.success(request, "Saved. The rule is off until you switch it on.")
    ask(rule.project)
    return redirect("rule", rule.project_id, rule.pk)


def rules(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    form = RuleForm(posted(request), Rule(project=project))
    if form.is_valid():
        return _save_rule(request, form)
    kinds = Job.Kind.TAG, Job.Kind.CROSS, Job.Kind.RULES
    context = _page(project, *kinds, form=form, learning=last_job(project, Job.Kind.RULES))
    context |= {"rules": tables.rules(project), "offered": tables.offered(project)}
    return render_tables(request, "rules/rules.html", context)


@require_POST
def learn_rules(request: HttpRequest, project_id: int) -> HttpResponse:
    offers.learn_now(project_for_manager(request, project_id))
    return redirect("rules", project_id)


@require_POST
def answer_offer(request: HttpRequest, project_id: int, offer_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    try:
        accepted = offers.answer(project, offer_id, accept="accept" in request.POST)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("rules", project_id)
    if accepted:
        messages.success(request, "Accepted. The rule is off until you switch it on.")
        return redirect("rule", project_id, accepted.pk)
    messages.success(request, "Dismissed. It will not be offered again.")
    return redirect("rules", project_id)


def _rule_preview(rule: Rule) -> dict[str, Any]:
    if scoring.awaits_crossing(rule.project):
        return {"waiting": True}
    evidence = Evidence(rule.project, for_page=True)
    try:
        score, changes = evidence.score(rule), evidence.preview(rule)
    except QueryError as error:
        return {"problem": str(error)}
    return tables.examples(evidence, score, changes) | {
        "score": score,
        "evidence": evidence,
        "changed": evidence.count(changes.slots),
        "expected": evidence.expected(score, changes),
        "tested": int(evidence.testable.sum()),
    }


def rule(request: HttpRequest, project_id: int, rule_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    form = RuleForm(posted(request), get_object_or_404(project.rules, pk=rule_id))
    if form.is_valid():
        return _save_rule(request, form)
    stored = get_object_or_404(project.rules, pk=rule_id)  # The form has changed its own.
    context = _page(project, Job.Kind.CROSS, form=form, rule=stored, **_rule_preview(stored))
    return render_tables(request, "rules/rule.html", context)


@require_POST
def switch_rule(request: HttpRequest, project_id: int, rule_id: int) -> HttpResponse:
    stored = get_object_or_404(project_for_manager(request, project_id).rules, pk=rule_id)
    if "on" not in request.POST:
        actions.switch_off(stored)
    else:
        try:
            scoring.switch_on(stored)
        except (Refused, QueryError) as error:
            ask(stored.project)
            messages.error(request, f"The rule stays off. {error}")
            return redirect("rule", project_id, rule_id)
    messages.success(request, f"The rule is {'on' if 'on' in request.POST else 'off'}. {AGAIN}")
    return redirect("rules", project_id)


@require_POST
def delete_rule(request: HttpRequest, project_id: int, rule_id: int) -> HttpResponse:
    stored = get_object_or_404(project_for_manager(request, project_id).rules, pk=rule_id)
    actions.delete(stored)
    messages.success(request, f"Deleted the rule. {AGAIN * stored.on}")
    return redirect("rules", project_id)
