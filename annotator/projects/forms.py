from django import forms

from annotator.forms import CellField
from corpora.formats.base import TAG_COLUMNS
from corpora.models import Project
from taggers.encoder import DEFAULT_ENCODER, missing_extra


class NewProjectForm(forms.ModelForm[Project]):
    tag_columns = forms.MultipleChoiceField(
        choices=[(name, name) for name in TAG_COLUMNS],
        widget=forms.CheckboxSelectMultiple,
        label="Columns that make up a tag",
        help_text="If in doubt, leave all ticked: only those that your tags fill are used. UPOS is "
        "the universal part of speech, XPOS a tagset of your own, and FEATS the features.",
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
            "encoder",
        ]
        field_classes = {"name": CellField, "encoder": CellField}
        widgets = {"encoder": forms.TextInput({"list": "encoders", "placeholder": "None"})}
        labels = {
            "retrain_decisions": "Update the model after this many new decisions",
            "retrain_hours": "Train afresh every so many hours",
            "check_hours": "Run the checks every so many hours",
            "reviews_per_spot_check": "Doubtful words for each spot check",
        }
        help_texts = {
            "retrain_hours": "Only if anything was decided since the last time.",
            "check_hours": "They also run after tagging, and when a check is changed.",
            "reviews_per_spot_check": "Spot checks test the accuracy estimate and each new model.",
            "encoder": f"A Hugging Face model, by name or folder, such as {DEFAULT_ENCODER}. "
            "It makes far fewer errors, but without a GPU it reads only some hundreds of words a "
            "second. Only an admin can change this.",
        }

    def clean_encoder(self) -> str:
        encoder: str = self.cleaned_data["encoder"]
        if encoder and encoder != self.instance.encoder and (cause := missing_extra()):
            raise forms.ValidationError(cause)
        return encoder
