from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.access import Role
from annotator.accounts.models import User
from annotator.campaigns import sampling
from annotator.campaigns.models import LONGEST_NAME, Campaign
from annotator.campaigns.naming import Tags
from annotator.campaigns.selection import Selection, Text
from annotator.campaigns.starting import Draft
from annotator.forms import CellField
from corpora.formats.base import clean
from corpora.search import QueryError, tag_problem
from corpora.search.results import MAX_CHARACTERS

MOST_TAG_LINES = 2000
LONGEST_GUIDELINE = 20_000
TAG_LINES = (
    "One a line: a whole tag, or parts that stand for every tag that has them, such as "
    "<code>N ev</code>. Add <code>*</code> if the parts are a whole tag too."
)


def _tag_lines(label: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 7, "class": "tag", "spellcheck": "false", "wrap": "off"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=TAG_LINES)


def _typed_tags(tags: Tags, typed: str) -> list[int]:
    lines = list(dict.fromkeys(filter(None, map(clean, typed.splitlines()))))
    if len(lines) > MOST_TAG_LINES:
        raise forms.ValidationError(f"Give at most {MOST_TAG_LINES:,} lines.")
    found = {line: tags.typed(line) for line in lines}
    if unknown := [line for line in lines if not found[line]]:
        raise forms.ValidationError(f"No tag of this project is, or has the parts, “{unknown[0]}”.")
    return list(dict.fromkeys(pk for some in found.values() for pk in some))


class SampleForm(forms.Form):
    words = forms.IntegerField(
        initial=sampling.USUAL_WORDS, min_value=100, max_value=sampling.MOST_WORDS
    )
    unit = forms.ChoiceField(
        label="Drawn as",
        choices={"sentences": "Single sentences", "runs": f"Runs of {sampling.RUN_SENTENCES}"},
    )


class SelectionForm(forms.Form):
    """Once it is valid, `draft` is the campaign that it would start."""

    word = CellField(required=False, max_length=300, help_text="In any letter case.")
    tags = _tag_lines("Tagged as")
    query = forms.CharField(
        label="Found by this search",
        required=False,
        max_length=MAX_CHARACTERS,
        help_text='Such as <code>"to" @[upos="NOUN"]</code>, where @ marks the word to inspect.',
    )
    name = CellField(required=False, max_length=LONGEST_NAME, help_text="Empty for the suggestion.")
    draft: Draft | None = None

    def __init__(self, text: Text, data: dict[str, Any]) -> None:
        """Other pages give `tag`: ids with commas between them. They are shown as if typed."""
        if ids := data.get("tag"):
            labels = {str(pk): text.tagset.label(now) for pk, now in text.tagset.successions}
            data = data | {"tags": "\n".join(labels.get(pk, f"#{pk}") for pk in ids.split(","))}
        super().__init__(data or None)
        self.text = text

    def clean_tags(self) -> list[int]:
        return _typed_tags(self.text.tagset, self.cleaned_data["tags"])

    def clean(self) -> None:
        if self.errors:
            return
        values = self.cleaned_data
        selection = Selection(values["word"], tuple(values["tags"]), clean(values["query"]))
        if not any(selection):
            raise forms.ValidationError("Give a word, tags or a search.")
        try:
            draft = Draft(self.text, selection)
        except QueryError as error:
            raise forms.ValidationError({"query": str(error)}) from None
        if not len(draft.slots):
            cause = selection.query and tag_problem(self.text.project.pk, selection.query)
            raise forms.ValidationError(cause or "No unchecked token fits this.")
        self.draft = draft


class CampaignForm(forms.Form):
    name = CellField(max_length=LONGEST_NAME)
    people: "forms.ModelMultipleChoiceField[User]" = forms.ModelMultipleChoiceField(
        None, required=False, widget=forms.CheckboxSelectMultiple
    )
    query = forms.CharField(label="Search", max_length=MAX_CHARACTERS)
    tags = _tag_lines("Tags that a mini editor can choose")
    guideline = forms.CharField(
        required=False,
        max_length=LONGEST_GUIDELINE,
        widget=forms.Textarea({"rows": 10, "dir": "auto"}),
        help_text="Shown in the practice round and beside every word.",
    )

    def __init__(self, text: Text, campaign: Campaign, data: Any) -> None:
        allowed = "\n".join(tag.label for tag in text.tagset.allowed(campaign))
        initial = {name: getattr(campaign, name) for name in ("name", "query", "guideline")}
        super().__init__(data, initial=initial | {"tags": allowed, "people": campaign.people.all()})
        self.text, self.campaign = text, campaign
        self.roles = dict(text.project.memberships.values_list("user", "role"))
        field: Any = self.fields["people"]
        field.queryset, field.label_from_instance = self._choices(), self._with_role
        for name, is_used in (("query", campaign.query), ("tags", not campaign.is_sample)):
            if not is_used:
                del self.fields[name]

    def _choices(self) -> QuerySet[User]:
        """A sample needs every tag, so it is not for mini editors."""
        barred = Role.MINI if self.campaign.is_sample else None
        members = [pk for pk, role in self.roles.items() if role != barred]
        return User.objects.filter(pk__in=members).order_by("username")

    def _with_role(self, person: User) -> str:
        return f"{person} ({Role(self.roles[person.pk]).label.lower()})"

    def clean_tags(self) -> list[int]:
        tagset, people = self.text.tagset, self.cleaned_data.get("people", ())
        found = _typed_tags(tagset, self.cleaned_data["tags"])
        tags = [pk for pk in found if pk in tagset.assignable]
        if not tags and any(self.roles[person.pk] == Role.MINI for person in people):
            raise forms.ValidationError("A mini editor needs tags to choose among.")
        return tags

    def clean_query(self) -> str:
        query = clean(self.cleaned_data["query"])
        try:
            self.text.fitting(Selection(query=query))
        except QueryError as error:
            raise forms.ValidationError(str(error)) from None
        return query

    def save(self) -> None:
        campaign, values = self.campaign, self.cleaned_data
        plain = {key: values[key] for key in values.keys() & {"name", "query", "guideline"}}
        if "tags" in values:
            campaign.tags.set(values["tags"])
            plain["tags_chosen"] = timezone.now()
        Campaign.objects.filter(pk=campaign.pk).update(**plain)
        campaign.people.set(values["people"])
