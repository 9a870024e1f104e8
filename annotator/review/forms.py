from typing import Any

from django import forms

from annotator.forms import CellField, problems
from annotator.review.models import Queue
from annotator.review.outlook import edge_of
from annotator.review.seats import CAMPAIGN
from corpora.decisions import Choice
from corpora.formats.base import MAX_SENTENCE_WORDS
from corpora.models import Edit, Project
from corpora.tally import CERTAIN, EDGES
from taggers.tags import NOTHING

LARGEST, LARGEST_ID = 2**31 - 1, 2**63 - 1
# A word that was on the screen over lunch did not take an hour to decide.
MAX_MILLISECONDS = 120_000
# Where a decision is made if not in a queue.
PLACES = ("neighbour", "word", "search", "document")
MAX_LEMMA = 10_000
MAX_NOTE = 1000
MAX_BATCH = MAX_SENTENCE_WORDS
QUEUE = rf"{'|'.join(Queue.values)}|{CAMPAIGN}[0-9]{{1,10}}"


class ScreenForm(forms.Form):
    tab = forms.UUIDField()
    queue = forms.RegexField(rf"^({QUEUE})\Z")


class ActForm(forms.Form):
    client_id = forms.UUIDField()
    tab = forms.UUIDField()
    queue = forms.RegexField(rf"^({QUEUE}|{'|'.join(PLACES)})\Z")
    milliseconds = forms.IntegerField(required=False)

    def clean_milliseconds(self) -> int:
        return min(max(0, int(self.cleaned_data["milliseconds"] or 0)), MAX_MILLISECONDS)


class ChoiceForm(forms.Form):
    tag = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    lemma = CellField(required=False, max_length=MAX_LEMMA)
    seen_version = forms.IntegerField(min_value=0, max_value=LARGEST)
    model_number = forms.IntegerField(min_value=0, max_value=LARGEST, required=False)
    doubt = forms.IntegerField(min_value=0, max_value=CERTAIN)
    seen_findings = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$", required=False)

    def clean_seen_findings(self) -> list[int]:
        return [int(pk) for pk in self.cleaned_data["seen_findings"].split(",") if pk]

    def choice(self, token_id: int) -> Choice:
        values = self.cleaned_data
        return Choice(token_id, values["tag"], *(values[name] for name in Choice._fields[2:]))


class DecisionForm(ActForm, ChoiceForm):
    pass


class RowForm(ChoiceForm):
    token = forms.IntegerField(min_value=0, max_value=LARGEST_ID)


class BatchForm(ActForm):
    rows = forms.JSONField()

    def clean_rows(self) -> list[Choice]:
        rows = self.cleaned_data["rows"]
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise forms.ValidationError("Give a list of objects.")
        if len(rows) > MAX_BATCH:
            raise forms.ValidationError(f"A batch has at most {MAX_BATCH:,} rows.")
        row_forms = [RowForm({k: v if v is None else str(v) for k, v in r.items()}) for r in rows]
        if bad := next((form for form in row_forms if not form.is_valid()), None):
            raise forms.ValidationError(problems(bad))
        return [form.choice(form.cleaned_data["token"]) for form in row_forms]


class FlagForm(ActForm):
    note = forms.CharField(required=False, max_length=MAX_NOTE)


class JudgementForm(FlagForm):
    question = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    tag = forms.IntegerField(min_value=0, max_value=LARGEST_ID, required=False)
    lemma = CellField(required=False, max_length=MAX_LEMMA)


class NoteForm(ActForm):
    note = forms.CharField(max_length=MAX_NOTE)


class EditForm(ActForm):
    edit = forms.ChoiceField(choices=Edit.Kind.choices)
    parts = CellField(required=False, max_length=MAX_LEMMA)
    # For a join of words: the word after this one, as the person saw it.
    other = forms.IntegerField(min_value=0, max_value=LARGEST_ID, required=False)


class UndoForm(ActForm):
    undoes = forms.UUIDField()


class ProposalForm(forms.Form):
    """One field for each column that the project's tags fill."""

    def __init__(self, columns: list[str], data: Any = None) -> None:
        super().__init__(data)
        for name in columns:
            self.fields[name] = CellField(label=name, required=False, max_length=300)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if any(len(value.split()) > 1 for value in values.values()):
            raise forms.ValidationError("A tag cannot contain a space.")
        if not self.errors and not set(values.values()) - {"", NOTHING}:
            raise forms.ValidationError("Type the tag that is missing.")
        return values


class ThresholdField(forms.FloatField):
    def validate(self, value: float) -> None:
        super().validate(value)
        if not 0 <= value < 1 or abs(EDGES[edge_of(value)] / CERTAIN - value) > 1e-9:
            raise forms.ValidationError(
                "Give a number from 0 to 0.99, in steps of 0.01 (or of 0.001 below 0.1)."
            )


class PercentField(forms.FloatField):
    """A share that is typed as a percentage."""

    def clean(self, value: Any) -> float:
        return round(float(super().clean(value)) / 100, 6)


class ThresholdForm(forms.ModelForm[Project]):
    target = PercentField(min_value=50, max_value=100)
    fixed_threshold = ThresholdField()
    two_tags_threshold = ThresholdField()

    class Meta:
        model = Project
        fields = ["rule", "counts", "target", "fixed_threshold", "two_tags_threshold"]

    def __init__(self, data: Any, instance: Project) -> None:
        super().__init__(data, instance=instance, initial={"target": f"{instance.target * 100:g}"})
