"""The pages on which people give, set and change their password."""

from typing import Any, cast

from django import forms
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpResponse
from django.urls import reverse_lazy

from annotator.accounts import throttling
from annotator.accounts.actions import links
from annotator.accounts.models import User


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        limits = throttling.for_signing_in(self.request, self.cleaned_data["username"])
        try:
            with throttling.attempt(limits) as succeeded:
                super().clean()
                succeeded()
        except throttling.Throttled as error:
            self.throttled = error
            advice = "A password link from an admin lets you in at once."
            raise forms.ValidationError(f"{error} {advice}") from None
        return self.cleaned_data


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]
    """Other sessions end with the old password. Whoever had one could have made a token, too."""

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.fields["new_password1"].help_text = "At least 8 characters."
        self.fields["new_password2"].help_text = ""
        if user.api_tokens.exists():
            self.fields["keep_tokens"] = forms.BooleanField(
                label="Keep my API tokens, which otherwise stop working", required=False
            )

    def save(self, commit: bool = True) -> User:
        if not self.cleaned_data.get("keep_tokens"):
            self.user.api_tokens.all().delete()
        return cast(User, super().save(commit))


class ChangeForm(NewPasswordForm, PasswordChangeForm):
    def clean_old_password(self) -> str:
        limits = {f"old password of {self.user.pk}": throttling.MOST_FOR_ONE}
        try:
            with throttling.attempt(limits) as succeeded:
                password = super().clean_old_password()
                succeeded()
        except throttling.Throttled as error:
            raise forms.ValidationError(str(error)) from None
        return password


class Login(auth.LoginView):
    template_name, form_class = "accounts/login.html", LoginForm

    def form_valid(self, form: Any) -> HttpResponse:
        SessionStore.clear_expired()
        return throttling.remember_browser(super().form_valid(form), form.get_user())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if throttled := getattr(form, "throttled", None):
            throttled.mark(response)
        return response


class Change(auth.PasswordChangeView):
    template_name, form_class = "accounts/password.html", ChangeForm
    success_url = reverse_lazy("projects")

    def form_valid(self, form: Any) -> HttpResponse:
        return throttling.remember_browser(super().form_valid(form), form.user)


class SetByLink(auth.PasswordResetConfirmView):
    template_name, form_class = "accounts/password.html", NewPasswordForm
    success_url, token_generator, post_reset_login = reverse_lazy("projects"), links, True

    def form_valid(self, form: Any) -> HttpResponse:
        return throttling.remember_browser(super().form_valid(form), form.user)
