"""What an experiment is. Pages and commands are made from this description."""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, NamedTuple, TypeVar

from taggers.lab.corpus import Corpus
from taggers.lab.report import Report
from taggers.progress import Progress

_Value = TypeVar("_Value")


class Setting(NamedTuple):
    label: str
    help: str = ""
    choices: Mapping[str, str] | None = None  # labels by value, for a string or a tuple of them
    least: float | None = None
    most: float | None = None


def setting(default: _Value, described: Setting) -> _Value:
    """A field of an experiment's settings: a bool, an int, a float, a str or a tuple of str."""
    return field(default=default, metadata={"setting": described})


class Experiment(NamedTuple):
    name: str
    title: str
    description: str
    settings: type[Any]  # a frozen dataclass whose fields are all made by `setting`
    # Raises ModelError if the corpus or the settings do not allow it.
    run: Callable[[Corpus, Any, Progress], Report]
