from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html

from annotator.training.genres import genres
from corpora.models import Project
from corpora.versions import recipe_of
from taggers.members import KINDS
from taggers.model_file import ModelError
from taggers.recipe import COMBINATIONS, LEAST_AMOUNT, MIXES, Recipe, Way
from taggers.usage import MOST_WORDS

# Beyond this, a genre is more likely a name of each document.
_MOST_GENRES = 30
_OFF = "off"


def _choices(ways: dict[str, Any]) -> list[tuple[str, str]]:
    described = '<span><b>{}</b> <span class="help">{}</span></span>'
    return [(name, format_html(described, x.title, x.description)) for name, x in ways.items()]


class RecipeForm(forms.Form):
    members = forms.MultipleChoiceField(
        choices=_choices(KINDS),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Switch on at least one member."},
    )
    combination = forms.ChoiceField(choices=_choices(COMBINATIONS), widget=forms.RadioSelect)
    only_meta_tagger = forms.BooleanField(
        required=False, label="Show helper taggers’ tags to the meta-tagger alone"
    )
    self_training = forms.ChoiceField(
        choices=_choices({_OFF: Way("Off", "Learn tags from checked words alone."), **MIXES}),
        widget=forms.RadioSelect,
    )
    amount = forms.IntegerField(
        label="Words of untagged text, at most", min_value=LEAST_AMOUNT, max_value=MOST_WORDS
    )

    def __init__(self, project: Project, data: QueryDict | None, *, editable: bool) -> None:
        self.recipe = recipe = recipe_of(project)
        initial = {
            "members": recipe.members,
            "combination": recipe.combination,
            "only_meta_tagger": not recipe.serial,
            "self_training": recipe.self_training or _OFF,
            "amount": recipe.amount,
        }
        super().__init__(data, initial=initial, label_suffix="")
        shares = dict(recipe.genres)
        offered = {*shares, *dict(genres(project).most_common(_MOST_GENRES))}
        # Named by the genre and not by its place, which an upload meanwhile would change.
        self._genres = {f"share-{genre.encode().hex()}": genre for genre in sorted(offered)}
        for name, genre in self._genres.items():
            self.fields[name] = forms.FloatField(
                label=genre or "No genre", min_value=0, required=False
            )
            self.initial[name] = f"{shares[genre]:g}" if genre in shares else None
        for field in self.fields.values():
            field.disabled = not editable

    def shares(self) -> list[forms.BoundField]:
        return [self[name] for name in self._genres]

    def clean(self) -> None:
        if self.errors:
            return
        chosen = self.cleaned_data
        try:
            self.recipe = Recipe(
                tuple(chosen["members"]),
                chosen["combination"],
                not (chosen["only_meta_tagger"] and chosen["combination"] == "stacked"),
                chosen["self_training"].removeprefix(_OFF),
                tuple((genre, chosen[name] or 0) for name, genre in self._genres.items()),
                chosen["amount"],
            )
        except ModelError as error:
            self.add_error("self_training", str(error))
