"""An experiment's settings as a form. The command validates its options with it too."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.html import escape, format_html

from annotator.forms import CellField
from taggers.lab.experiment import Among, Experiment, Setting, described
from taggers.lab.levels import LONGEST_LIGHT, USUAL_LIGHT, Levels
from taggers.model_file import ModelError

# What a corpus has to choose from: names, or labels by name.
Offer = Mapping[Among, Collection[str]]
_LONGEST_TEXT = 1000


def _choice_field(default: Any, about: Setting, offer: Offer, **common: Any) -> forms.Field:
    names = offer[about.among] if about.among else ()
    labels = names if isinstance(names, Mapping) else {name: name for name in names}
    choices = [*(about.choices or {}).items(), *labels.items()]
    known = ", ".join(value for value, _ in choices if value).replace("%", "%%") or "none"
    common["error_messages"] = {"invalid_choice": f"There is no “%(value)s”. There are: {known}."}
    if isinstance(default, tuple):
        boxes = forms.CheckboxSelectMultiple if choices else forms.MultipleHiddenInput
        return forms.MultipleChoiceField(choices=choices, required=False, widget=boxes, **common)
    if not default and "" not in dict(choices):
        choices.insert(0, ("", about.blank))
    return forms.ChoiceField(choices=choices, required="" not in dict(choices), **common)


def _field(default: Any, about: Setting, offer: Offer) -> forms.Field:
    common: dict[str, Any] = {"label": about.label, "help_text": escape(about.help)}
    if isinstance(default, bool):
        label = format_html('{} <span class="help">{}</span>', about.label, about.help)
        return forms.BooleanField(label=label, required=False)
    if isinstance(default, int | float):
        common |= {"min_value": about.least, "max_value": about.most}
        return (forms.IntegerField if isinstance(default, int) else forms.FloatField)(**common)
    if about.choices or about.among:
        return _choice_field(default, about, offer, **common)
    return CellField(max_length=_LONGEST_TEXT, required=False, **common)


def settings_from(experiment: Experiment, choices: Mapping[str, Any]) -> Any:
    """From a form's values, or from what JSON has made of them."""
    names = [name for name, _, _ in described(experiment.settings) if name in choices]
    values = {x: tuple(choices[x]) if isinstance(choices[x], list) else choices[x] for x in names}
    return experiment.settings(**values)


def defaults(experiment: Experiment) -> dict[str, Any]:
    return {name: default for name, default, _ in described(experiment.settings)}


def in_words(experiment: Experiment, choices: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The label and the value of each setting that has one."""
    found = []
    for name, default, about in described(experiment.settings):
        value, labels = choices.get(name, default), about.choices or {}
        if isinstance(value, bool):
            value = "Yes" if value else "No"
        items = value if isinstance(value, list | tuple) else [value]
        texts = [f"{x:,}" if isinstance(x, int | float) else labels.get(x, x) for x in items]
        if any(texts):
            found.append((about.label, ", ".join(texts)))
    return found


class SettingsForm(forms.Form):
    def __init__(self, experiment: Experiment, offer: Offer, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.experiment, self.initial = experiment, defaults(experiment) | dict(self.initial)
        for name, default, about in described(experiment.settings):
            self.fields[name] = _field(default, about, offer)

    def clean(self) -> None:
        try:
            if not self.errors:
                self.settings = settings_from(self.experiment, self.cleaned_data)
        except ModelError as error:
            self.add_error(None, str(error))


class LightForm(forms.Form):
    patterns = CellField(
        label="Leave out",
        required=False,
        max_length=LONGEST_LIGHT,
        widget=forms.TextInput({"placeholder": USUAL_LIGHT, "spellcheck": "false"}),
    )

    def __init__(self, tags: Sequence[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tags = tags

    def clean_patterns(self) -> str:
        patterns: str = self.cleaned_data["patterns"]
        try:
            Levels(self.tags, patterns).check()
        except ModelError as error:
            raise forms.ValidationError(str(error)) from None
        return patterns
