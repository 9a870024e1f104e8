"""The words with the most doubtful tokens, and each word's analyses."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotator.accounts.access import project_for_corrector
from annotator.forms import typed
from annotator.workbench import hits
from corpora.models import Token
from corpora.projects import visible_tokens
from corpora.search import literal
from corpora.tagset import in_words

WORDS_LISTED = 120
# An analysis is pointed out if the commonest one is at least this many times as frequent.
RARE = 20


@never_cache
def words(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    found = hits.find(project, '[state="doubtful"]', wait=False)
    rows = found.commonest_forms(WORDS_LISTED)
    if "after" in request.GET and (rest := [f for f, _ in rows if f != typed(request, "after")]):
        return redirect(reverse("concordance", args=[project.pk], query={"form": rest[0]}))
    context = {"project": project, "rows": rows, "is_behind": found.is_behind}
    return render(request, "workbench/words.html", context)


@never_cache
def word(request: HttpRequest, project_id: int) -> HttpResponse:
    project, form = project_for_corrector(request, project_id), typed(request, "form")
    spellings = {form, form.lower(), form.capitalize(), form.upper()}
    tokens = (
        visible_tokens(project.pk).filter(form__in=spellings).exclude(state=Token.State.RETIRED)
    )
    checked = Count("pk", filter=~Q(state=Token.State.MACHINE))
    rows = list(
        tokens.values("form", "tag", "lemma")
        .annotate(n=Count("pk"), checked=checked)
        .order_by("-n", "form", "tag", "lemma")
    )
    tags = project.tags.in_bulk({row["tag"] for row in rows if row["tag"]})
    listed = set(project.lexicon.filter(form__in=spellings).values_list("tag", flat=True))
    commonest = {(row["tag"], row["lemma"]): row["n"] for row in reversed(rows)}
    analyses = [
        {
            **row,
            "tag": tags.get(row["tag"]),
            "words": in_words(tags[row["tag"]]) if row["tag"] else "",
            "rare": commonest[row["tag"], row["lemma"]] * RARE <= rows[0]["n"],
            "unlisted": listed and row["tag"] not in listed,
        }
        for row in rows
    ]
    context = {
        "project": project,
        "form": form,
        "analyses": analyses,
        "total": sum(row["n"] for row in rows),
        "query": f"[lc={literal(form.lower())}]",
    }
    return render(request, "workbench/word.html", context)
