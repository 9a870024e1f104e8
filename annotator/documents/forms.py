"""What the documents pages send."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.accounts.models import User
from annotator.documents import metadata
from annotator.documents.listing import NOBODY, Filter, assignable_people
from annotator.forms import CellField
from corpora.models import Project, Upload
from corpora.projects import visible_documents


def metadata_rows(data: QueryDict) -> list[tuple[str, str]]:
    """As templates/documents/metadata.html sends them."""
    return list(zip(data.getlist("key"), data.getlist("value"), strict=False))


def typed_metadata(data: QueryDict, old: Collection[tuple[str, str]] = ()) -> dict[str, str]:
    """The limits are not held against `old` rows, which may come from a file."""
    rows = metadata_rows(data)
    kept = {key: value for key, value in rows if (key, value) in old}
    return kept | metadata.checked(row for row in rows if row not in old)


def listed_ids(data: QueryDict, name: str) -> list[int]:
    """From ticked boxes, or from one field with commas, which takes any number of them."""
    typed = ",".join(data.getlist(name)).split(",")
    return sorted({int(text) for text in typed if text.isdecimal() and len(text) < 19})


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=300)
    assignee = forms.ChoiceField(required=False)
    file = forms.ModelChoiceField(Upload.objects.none(), required=False)

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(data)
        self.project, self.people = project, {str(p.pk): p for p in assignable_people(project)}
        fields: dict[str, Any] = self.fields
        named = [(pk, person.username) for pk, person in self.people.items()]
        fields["assignee"].choices = [("", "Anyone"), (NOBODY, "Nobody"), *named]
        fields["file"].queryset = project.uploads.all()

    def filter(self) -> Filter | None:
        """None if it names a person or a file that the project does not have."""
        if not self.is_valid():
            return None
        terms, assignee, upload = (self.cleaned_data[name] for name in ("q", "assignee", "file"))
        return Filter(terms, self.people.get(assignee, assignee), upload)


def selected_documents(project: Project, data: QueryDict) -> list[int]:
    """The ticked documents, or with `all` every one that the search finds."""
    if "all" in data:
        wanted = FilterForm(project, data).filter()
        return [] if wanted is None else wanted.ids(project)
    ticked = set(listed_ids(data, "documents"))
    return [pk for pk in visible_documents(project.pk).values_list("pk", flat=True) if pk in ticked]


class AssignForm(forms.Form):
    person = forms.ModelChoiceField(
        User.objects.none(), required=False, empty_label="Nobody", label="Assigned to"
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["person"].queryset = assignable_people(project)


class DetailsForm(AssignForm):
    name = CellField(max_length=500)
    field_order = ["name", "person"]
