"""The page on which a person makes and revokes their API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.access import user_of
from annotator.accounts.actions import issue_api_token
from annotator.forms import CellField, posted


class TokenForm(forms.Form):
    name = CellField(label="What it is for", max_length=100)


@never_cache
def api_tokens(request: HttpRequest) -> HttpResponse:
    user, form, secret = user_of(request), TokenForm(posted(request)), None
    if form.is_valid():  # No redirect: the secret is stored nowhere, not even in a cookie.
        secret, form = issue_api_token(user, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.order_by("-pk")}
    return render(request, "accounts/api_tokens.html", context)


@require_POST
def revoke(request: HttpRequest, api_token_id: int) -> HttpResponse:
    get_object_or_404(user_of(request).api_tokens, pk=api_token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("api-tokens")
