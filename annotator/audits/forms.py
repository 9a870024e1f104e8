from django import forms

from annotator.forms import CellField
from annotator.review.forms import PercentField
from corpora.formats import WRITABLE


class StartForm(forms.Form):
    margin = PercentField(
        label="Precision, ± points",
        min_value=0.05,
        max_value=10,
        help_text="How far the true error rate may lie from the measured one.",
    )
    format = forms.ChoiceField(
        required=False,
        choices=[("", "As uploaded"), *((f.name, f.label) for f in WRITABLE.values())],
    )
    with_gold = forms.BooleanField(label="Release and audit the gold data too", required=False)
    remarks = forms.BooleanField(
        label="Add each word’s state (gold, decided or machine) and doubt", required=False
    )


class ReleaseForm(forms.Form):
    name = CellField(max_length=100, help_text="Such as a version number.")
    description = forms.CharField(
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="What the texts are, their language and licence, and how to cite them.",
    )


class AbandonForm(forms.Form):
    reason = CellField(
        max_length=300, required=False, help_text="It goes into the statements of later releases."
    )
