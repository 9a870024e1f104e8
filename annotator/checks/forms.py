from typing import Any

from django import forms

from annotator.checks.blacklist import tags_with
from annotator.checks.models import Entry
from annotator.forms import CellField
from corpora.tagset import query_parts


class EntryForm(forms.ModelForm[Entry]):
    class Meta:
        model = Entry
        fields = ["form", "tag", "lemma", "level", "note"]
        field_classes = {"form": CellField, "tag": CellField, "lemma": CellField}
        help_texts = {
            "form": "In any letter case.",
            "tag": "A whole tag, or parts that it must have.",
            "note": "Correctors see this.",
        }

    def clean_tag(self) -> str:
        pattern: str = self.cleaned_data["tag"]
        if pattern and not (
            query_parts(pattern) and tags_with(self.instance.project.tags.all(), {pattern})[pattern]
        ):
            raise forms.ValidationError(
                "No tag of this project has all these parts. Letter case counts."
            )
        return pattern

    def clean(self) -> dict[str, Any]:
        given = {name: self.cleaned_data.get(name, "") for name in ("form", "tag", "lemma")}
        if not self.errors and not any(given.values()):
            raise forms.ValidationError("Give a word, a tag or a lemma.")
        if not self.errors and self.instance.project.blacklist.filter(**given).exists():
            raise forms.ValidationError("This combination is on the blacklist already.")
        return self.cleaned_data
