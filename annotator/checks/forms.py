from typing import Any

from django import forms

from annotator.checks.models import Entry
from annotator.forms import CellField
from corpora.search.results import MAX_CHARACTERS


class EntryForm(forms.ModelForm[Entry]):
    """Tells whether an entry is well formed. `entries.faults` tells whether it fits a project."""

    pattern = CellField(
        label="Or a pattern",
        required=False,
        max_length=MAX_CHARACTERS,
        help_text="As in Search, with @ before the word in question: "
        '<span class="tag">[tag="DET"] @[tag="VERB"]</span>',
        widget=forms.TextInput({"class": "tag", "spellcheck": "false", "dir": "ltr"}),
    )

    class Meta:
        model = Entry
        fields = ["form", "tag", "lemma", "pattern", "level", "note"]
        field_classes = {"form": CellField, "tag": CellField, "lemma": CellField}
        help_texts = {
            "form": "In any letter case.",
            "tag": "A whole tag, or parts that it must have.",
            "note": "Correctors see this.",
        }

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        plain = any(values.get(name) for name in ("form", "tag", "lemma"))
        if not self.errors and not (plain or values["pattern"]):
            raise forms.ValidationError("Give a word, a tag or a lemma, or else a pattern.")
        if plain and values.get("pattern"):
            raise forms.ValidationError("With a pattern, leave word, tag and lemma empty.")
        return values


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text="CSV, TSV or Excel. The header names some of Word, Tag, Lemma, Pattern, Level "
        "and Note.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
