from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm, UsernameField
from django.http import HttpRequest

from annotator.accounts.actions import code_is_right
from annotator.accounts.models import Membership, StartCode, User
from annotator.accounts.throttling import Throttled


class SetupForm(BaseUserCreationForm[User]):
    code = forms.CharField(
        label="One-time code",
        help_text="It is in the terminal where Tagsift was started, or in its log.",
    )
    field_order = ["code", "username"]

    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""

    def clean_code(self) -> str:
        code: str = self.cleaned_data["code"]
        try:
            if not code_is_right(self.request, StartCode.Purpose.SETUP, code):
                raise forms.ValidationError("This is not the code that the terminal shows.")
        except Throttled as error:
            raise forms.ValidationError(str(error)) from None
        return code


class MemberForm(forms.Form):
    username = UsernameField(max_length=150, validators=User.username.field.validators)
    role = forms.ChoiceField(choices=Membership.Role.choices)

    def clean_username(self) -> str:
        """The manager says which is meant: a namesake must never get into the project by chance."""
        name: str = self.cleaned_data["username"]
        exists = User.objects.named(name) is not None
        if exists and "existing" not in self.data:
            raise forms.ValidationError(
                "This name has an account. If it is the person you mean, add the existing account; "
                "if not, choose another name."
            )
        if "existing" in self.data and not exists:
            raise forms.ValidationError("No account has this name.")
        return name


class NewAccountForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["username", "creates_projects", "is_admin"]
        field_classes = {"username": UsernameField}
        labels = {"creates_projects": "May create projects", "is_admin": "Admin"}


class RightsForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["creates_projects", "is_admin", "is_active"]
