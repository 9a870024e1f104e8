from django import forms

from annotator.forms import CellField
from corpora.formats.base import TAG_COLUMNS
from corpora.models import Project, Tag


class NewProjectForm(forms.ModelForm[Project]):
    tag_columns = forms.MultipleChoiceField(
        choices=[(name, name) for name in TAG_COLUMNS],
        widget=forms.CheckboxSelectMultiple,
        label="Columns that make up a tag",
        help_text="Tagsift uses the ticked ones that your gold data fills.",
    )

    class Meta:
        model = Project
        fields = ["name", "tag_columns"]
        field_classes = {"name": CellField}


class SettingsForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = [
            "name",
            "retrain_decisions",
            "retrain_hours",
            "check_hours",
            "reviews_per_spot_check",
        ]
        field_classes = {"name": CellField}
        labels = {
            "retrain_decisions": "Retrain after this many new decisions",
            "retrain_hours": "Retrain every so many hours",
            "check_hours": "Check the blacklist every so many hours",
            "reviews_per_spot_check": "Doubtful tokens for each spot check",
        }
        help_texts = {
            "retrain_hours": "Only if anything was decided since the last time.",
            "check_hours": "It is also checked after tagging, and when an entry is added.",
            "reviews_per_spot_check": "Spot checks test the accuracy estimate and each new model.",
        }


class DescriptionForm(forms.ModelForm[Tag]):
    class Meta:
        model = Tag
        fields = ["description"]
