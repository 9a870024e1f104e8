from typing import Any

from django import forms

from annotator.checks.blacklist import tags_with
from annotator.forms import CellField
from annotator.rules.classes import folded, matching
from annotator.rules.models import Rule, WordClass
from annotator.rules.rewriting import refusal, swaps
from corpora.formats.base import clean
from corpora.models import Project, Tag
from corpora.reading import accepted_tags
from corpora.search import QueryError
from corpora.search.results import MAX_CHARACTERS
from corpora.tagset import assignable, query_parts
from taggers.tags import parts

MOST_CHARACTERS = 200_000  # of a list of words
_CODE = {"class": "tag", "spellcheck": "false", "dir": "ltr"}


def _lines(text: str) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (" ".join(x.split()) for x in clean(text).splitlines())))
    )


def _tags_with(project: Project, typed: str) -> set[int]:
    accepted = project.tags.filter(status=Tag.Status.ACCEPTED)
    if not (query_parts(typed) and (found := tags_with(accepted, {typed})[typed])):
        raise forms.ValidationError(
            f"No tag of this project has all of “{typed}”. Letter case counts."
        )
    return found


class ClassForm(forms.ModelForm[WordClass]):
    tags = forms.CharField(
        max_length=MAX_CHARACTERS,
        help_text="A whole tag, or parts that a tag must all have. Each line adds more tags.",
        widget=forms.Textarea(_CODE | {"rows": 2}),
    )
    pattern = CellField(
        label="Pattern, for numerals",
        required=False,
        max_length=1000,
        help_text="A regular expression. A word that matches it as a whole need not be a member.",
        widget=forms.TextInput(_CODE),
    )

    class Meta:
        model = WordClass
        fields = ["tags", "pattern"]

    def clean_tags(self) -> str:
        project, lines = self.instance.project, _lines(self.cleaned_data["tags"])
        for line in lines:
            _tags_with(project, line)
        if project.word_classes.exclude(pk=self.instance.pk).filter(tags="\n".join(lines)).exists():
            raise forms.ValidationError("There is a class with these tags already.")
        return "\n".join(lines)

    def clean_pattern(self) -> str:
        pattern: str = self.cleaned_data["pattern"]
        try:
            matching(pattern, ["1"])
        except QueryError as error:
            raise forms.ValidationError(str(error)) from None
        return pattern


class WordsForm(forms.Form):
    words = forms.CharField(
        max_length=MOST_CHARACTERS,
        help_text="One on each line, in any letter case.",
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )

    def clean_words(self) -> set[str]:
        return set(map(folded, _lines(self.cleaned_data["words"])))


class RuleForm(forms.ModelForm[Rule]):
    pattern = CellField(
        max_length=MAX_CHARACTERS,
        help_text="As in Search, with @ before the word to change: "
        '<span class="tag">[tag="DET"] @[tag="VERB"] [tag="ADP"]</span>',
        widget=forms.TextInput(_CODE),
    )

    class Meta:
        model = Rule
        fields = ["pattern", "new", "old", "note"]
        field_classes = {"new": CellField, "old": CellField}
        labels = {"new": "Give it", "old": "In place of"}
        help_texts = {
            "new": "A whole tag, or the new parts.",
            "old": "Parts to swap. Empty for a whole tag.",
            "note": "Correctors see this.",
        }
        widgets = {"new": forms.TextInput(_CODE | {"list": "tags"}), "old": forms.TextInput(_CODE)}

    def __init__(self, data: Any, instance: Rule) -> None:
        initial = {"new": instance.action} if instance.tag else None
        super().__init__(data, instance=instance, initial=initial)
        self.tags = [t for t in assignable(instance.project) if t.status == Tag.Status.ACCEPTED]

    def clean_pattern(self) -> str:
        pattern: str = self.cleaned_data["pattern"]
        if reason := refusal(self.instance.project, pattern):
            raise forms.ValidationError(reason)
        return pattern

    def _whole_tag(self, typed: str) -> Tag:
        ids, wanted = _tags_with(self.instance.project, typed), sorted(query_parts(typed))
        fitting = [tag for tag in self.tags if tag.pk in ids]
        exact = [tag for tag in fitting if sorted(parts(tag.value)) == wanted]
        found = [tag for tag in fitting if tag.label == typed] or exact or fitting
        if len(found) != 1:
            raise forms.ValidationError(
                f"{len(found):,} tags have “{typed}”. Give one in full, or the parts to swap."
            )
        return found[0]

    def clean(self) -> dict[str, Any]:
        values, project = self.cleaned_data, self.instance.project
        if self.errors:
            return values
        old, new = values["old"], values["new"]
        if not old and not new:
            raise forms.ValidationError("Give the tag that the word should get.")
        if not old:
            self.instance.tag, values["new"] = self._whole_tag(new), ""
            return values
        for typed in filter(None, (old, new)):
            _tags_with(project, typed)
        if not swaps(old, new, accepted_tags(project.pk).values()):
            raise forms.ValidationError(
                "This swap leads from no tag to one other tag of the project. Name more parts."
            )
        self.instance.tag = None
        return values
