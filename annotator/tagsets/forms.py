"""Each change has a form that gives its plan."""

from typing import Any

from django import forms

from annotator.forms import CellField
from annotator.tagsets import plans
from annotator.tagsets.plans import Plan
from corpora import tag_tables
from corpora.formats.base import TAG_COLUMNS, FormatError, filled_columns
from corpora.models import Project, Tag
from corpora.refusal import Refused
from corpora.tag_tables import LONGEST_DESCRIPTION, LONGEST_FIELD, LONGEST_GUIDELINE, Row
from corpora.tagset import assignable, columns_in_use, from_columns, label
from taggers import tags

HEIRS_A_FORM = 5


def _description() -> CellField:
    widget = forms.TextInput({"dir": "auto"})
    help_text = "A few words, shown beside the tag."
    return CellField(
        required=False, max_length=LONGEST_DESCRIPTION, widget=widget, help_text=help_text
    )


class GuidelineField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False,
            max_length=LONGEST_GUIDELINE,
            widget=forms.Textarea({"rows": 6, "dir": "auto"}),
            help_text="When to choose this tag and when not. Correctors see it as they decide.",
        )

    def to_python(self, value: Any) -> str:
        return tag_tables.as_guideline(super().to_python(value) or "")


class DescriptionForm(forms.Form):
    description = _description()
    guideline = GuidelineField()


def _column_field(name: str, columns: list[str], **attributes: str) -> CellField:
    widget = forms.TextInput({"class": "tag", "dir": "auto", "autocomplete": "off"} | attributes)
    shown = name if len(columns) > 1 else "Tag"
    return CellField(label=shown, required=False, max_length=LONGEST_FIELD, widget=widget)


def _value(columns: dict[str, str]) -> str:
    if not label(value := from_columns(columns)):
        raise Refused("Type the tag.")
    return value


class ChangeForm(forms.Form):
    # The latest change of the tagset when the preview was made.
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def plan(self) -> Plan:
        raise NotImplementedError

    def previewed(self) -> dict[str, Any]:
        """What to post so that exactly the previewed change is applied."""
        return {name: self.data[name] for name in self.fields if name in self.data}


class AddForm(ChangeForm):
    description = _description()
    guideline = GuidelineField()

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.project, self.columns = project, columns_in_use(project)
        for name in self.columns or ["tag"]:
            self.fields[name] = _column_field(name, self.columns)
        self.order_fields([*self.columns, "tag"])

    def plan(self) -> Plan:
        given = self.cleaned_data
        columns = {name: given[name] for name in self.columns}
        first = columns or {tag_tables.column_of(self.project, [given["tag"]]): given["tag"]}
        return plans.add(self.project, Row(_value(first), given["description"], given["guideline"]))


class LoadForm(ChangeForm):
    file = forms.FileField(
        required=False,
        label="A file",
        help_text="One tag a line, or tag, description and guideline as TSV, CSV or xlsx.",
    )
    text = forms.CharField(
        required=False,
        strip=False,
        label="Or type or paste the tags",
        widget=forms.Textarea({"rows": 8, "class": "tag", "dir": "auto"}),
        help_text="One a line. A description may follow after a tab or a space.",
    )
    universal = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, files: Any, project: Project) -> None:
        super().__init__(data, files)
        self.project, self.rows = project, list[Row]()

    def _read(self) -> list[Row]:
        file, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if self.cleaned_data["universal"]:
            return tag_tables.universal()
        if bool(file) == bool(text.strip()):
            raise Refused("Either choose a file, or type the tags.")
        if file:
            return tag_tables.read(self.project, file.name, file.read(tag_tables.MOST_BYTES + 1))
        return tag_tables.read_typed(self.project, text)

    def plan(self) -> Plan:
        try:
            self.rows = self.rows or self._read()
        except FormatError as error:
            raise Refused(str(error)) from None
        return plans.load(self.project, self.rows)

    def previewed(self) -> dict[str, Any]:
        return {"text": tag_tables.as_text(self.rows)}


class TagForm(ChangeForm):
    """A change of one tag."""

    def __init__(self, data: Any, tag: Tag) -> None:
        super().__init__(data)
        self.tag, self.columns = tag, filled_columns([tag.value])
        self.old = dict(zip(TAG_COLUMNS, tags.fields(tag.value), strict=True))
        self.add_fields()

    def add_fields(self) -> None:
        pass

    def others(self) -> list[Tag]:
        in_use = assignable(self.tag.project)
        return [tag for tag in in_use if tag != self.tag and tag.status == Tag.Status.ACCEPTED]


class RenameForm(TagForm):
    def add_fields(self) -> None:
        for name in self.columns:
            self.fields[name] = _column_field(name, self.columns)
            self.fields[name].initial = "" if self.old[name] == tags.NOTHING else self.old[name]
        if len(self.columns) > 1:
            self.fields["everywhere"] = forms.BooleanField(
                required=False, label="Make the same change in every tag that has the old value"
            )

    def plan(self) -> Plan:
        value = _value({name: self.cleaned_data[name] for name in self.columns})
        return plans.rename(self.tag, value, everywhere=self.cleaned_data.get("everywhere", False))


class MergeForm(TagForm):
    def add_fields(self) -> None:
        self.fields["into"] = forms.TypedChoiceField(
            label="Merge it into",
            choices=[("", "Choose a tag"), *((tag.pk, tag.label) for tag in self.others())],
            coerce=int,
        )

    def plan(self) -> Plan:
        return plans.merge(self.tag, self.tag.project.tags.get(pk=self.cleaned_data["into"]))


class SplitForm(TagForm):
    keep = forms.BooleanField(required=False, label="Keep the old tag as one of the choices")

    def add_fields(self) -> None:
        for row in range(1, HEIRS_A_FORM + 1):
            for name in self.columns:
                hint = {"placeholder": self.old[name]} if len(self.columns) > 1 else {}
                field = _column_field(name, self.columns, list=f"{name}-values", **hint)
                field.widget.attrs["aria-label"] = f"{field.label} of choice {row}"
                self.fields[f"{name}-{row}"] = field

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{c}-{row}"] for c in self.columns] for row in range(1, HEIRS_A_FORM + 1)]

    def known_values(self) -> dict[str, list[str]]:
        rows = [tags.fields(tag.value) for tag in self.others()]
        return {c: sorted({row[TAG_COLUMNS.index(c)] for row in rows}) for c in self.columns}

    def plan(self) -> Plan:
        typed = [[self.cleaned_data[field.name] for field in row] for row in self.rows()]
        values = [
            _value({c: text or self.old[c] for c, text in zip(self.columns, row, strict=True)})
            for row in typed
            if any(row)
        ]
        return plans.split(self.tag, values, keep=self.cleaned_data["keep"])


class RetireForm(TagForm):
    def plan(self) -> Plan:
        return plans.retire(self.tag)


class RestoreForm(TagForm):
    def plan(self) -> Plan:
        return plans.restore(self.tag)
