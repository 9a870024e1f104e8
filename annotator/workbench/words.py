"""The words with the most doubtful tokens, and each word's analyses."""

from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotator.accounts.access import project_for_corrector
from annotator.forms import typed
from annotator.workbench import hits
from corpora import search
from corpora.models import Token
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


def _analyses(copy: search.Copy, spellings: set[str]) -> list[dict[str, Any]]:
    """Each form, tag and lemma with its tokens and the checked ones, the commonest first."""
    forms, lemmas = copy.forms.words, copy.lemmas.words
    alike = {int(n) for spelling in spellings for n in copy.forms.in_any_case(spelling)}
    wanted = sorted(n for n in alike if n and forms[n] in spellings)
    slots = np.flatnonzero(copy.where(search.among("form", wanted)))
    places = np.searchsorted(wanted, copy.at("form", slots))
    columns = places, copy.at("tag", slots), copy.at("lemma", slots)
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    keys, members = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
    checked = np.bincount(members, copy.at("state", slots) != Token.State.MACHINE.value)
    table = np.column_stack([np.bincount(members), checked, *np.unravel_index(keys, shape)])
    rows = [
        {"form": forms[wanted[place]], "tag": tag, "lemma": lemmas[lemma], "n": n, "checked": done}
        for n, done, place, tag, lemma in table.astype(int).tolist()
    ]
    return sorted(rows, key=lambda row: (-row["n"], row["form"], row["tag"], row["lemma"]))


@never_cache
def word(request: HttpRequest, project_id: int) -> HttpResponse:
    project, form = project_for_corrector(request, project_id), typed(request, "form")
    spellings = {form, form.lower(), form.capitalize(), form.upper()}
    copy = search.at_once(project)
    rows = _analyses(copy, spellings)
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
        "is_behind": copy.behind,
        "analyses": analyses,
        "total": sum(row["n"] for row in rows),
        "query": f"[lc={literal(form.lower())}]",
    }
    return render(request, "workbench/word.html", context)
