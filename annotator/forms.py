"""Pieces that several features' forms share."""

from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from corpora.formats.base import clean


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


class CellField(forms.CharField):
    """Text that ends up in one cell of an exported file, or is compared with one."""

    def to_python(self, value: Any) -> str:
        text = clean(super().to_python(value) or "")
        if "\t" in text or len(text.splitlines()) > 1:
            raise forms.ValidationError("This cannot contain a tab or a line break.")
        return text
