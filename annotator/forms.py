"""Pieces that several features' forms share."""

from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from corpora.formats.base import clean


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def whole_number(request: HttpRequest, name: str) -> int:
    """A number from the address; 0 if it is missing or mistyped."""
    value = request.GET.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 19 else 0


def typed(request: HttpRequest, name: str) -> str:
    """Text from the address, spelt as stored text is. No stored text has a NUL."""
    return clean(request.GET.get(name, "").replace("\0", ""))


def problems(form: forms.BaseForm) -> str:
    """A form's errors as one line, for a script."""
    return " ".join(f"{name}: {' '.join(map(str, found))}" for name, found in form.errors.items())


class CellField(forms.CharField):
    """Text that ends up in one cell of an exported file, or is compared with one."""

    def to_python(self, value: Any) -> str:
        text = clean(super().to_python(value) or "")
        if "\t" in text or len(text.splitlines()) > 1:
            raise forms.ValidationError("This cannot contain a tab or a line break.")
        return text
