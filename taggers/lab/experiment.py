"""What an experiment is. Pages and commands are made from this description."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, fields, replace
from typing import Any, Literal, NamedTuple, TypeVar

from taggers.lab.corpus import Corpus
from taggers.lab.report import Report
from taggers.members import KINDS
from taggers.progress import Progress
from taggers.recipe import COMBINATIONS, Recipe

_Value = TypeVar("_Value")
# Choices that depend on the corpus: the genres of its checked or of its untagged text, and so on.
Among = Literal["genres", "untagged_genres", "helpers", "models"]


class Setting(NamedTuple):
    label: str
    help: str = ""
    choices: Mapping[str, str] | None = None  # labels by value, for a string or a tuple of them
    least: float | None = None
    most: float | None = None
    among: Among | None = None  # more choices, after `choices`
    blank: str = "None"  # what a default of "" means, where there are choices


def setting(default: _Value, described: Setting) -> _Value:
    """A field of an experiment's settings: a bool, an int, a float, a str or a tuple of str."""
    return field(default=default, metadata={"setting": described})


def described(settings: type[Any]) -> list[tuple[str, Any, Setting]]:
    """The name, the default and the description of each setting."""
    return [(f.name, f.default, f.metadata["setting"]) for f in fields(settings)]


def members_setting(
    default: tuple[str, ...] = (),
    label: str = "Members",
    help: str = "With none chosen, those in use.",
) -> tuple[str, ...]:
    return setting(default, Setting(label, help, {k.name: k.title for k in KINDS.values()}))


def combination_setting(default: str = "", label: str = "Combination") -> str:
    titles = {name: way.title for name, way in COMBINATIONS.items()}
    return setting(default, Setting(label, "", titles, blank="The one in use"))


def recipe_of(corpus: Corpus, members: Sequence[str] = (), combination: str = "") -> Recipe:
    """The recipe in use, but for what is given."""
    recipe, combination = corpus.recipe, combination or corpus.recipe.combination
    return replace(
        recipe,
        members=tuple(members) or recipe.members,
        combination=combination,
        # Without a meta-tagger, nothing else would read the helpers.
        serial=recipe.serial or combination != "stacked",
    )


class Experiment(NamedTuple):
    name: str
    title: str
    description: str
    # A frozen dataclass whose fields are all made by `setting`. Its `__post_init__` may raise
    # ModelError, for settings that do not go together.
    settings: type[Any]
    # Raises ModelError if the corpus or the settings do not allow it.
    run: Callable[[Corpus, Any, Progress], Report]
    # What a project must have for it to be offered.
    needs: Among | None = None
    # If not, a project's corpus comes without sentences, and has only its census.
    reads_sentences: bool = True
