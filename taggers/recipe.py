"""How a model is put together."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from taggers.member import Kind
from taggers.members import KINDS
from taggers.model_file import Contents, ModelError, Stored, damaged
from taggers.usage import MOST_WORDS


class Way(NamedTuple):
    title: str
    description: str


COMBINATIONS = {
    "mean": Way("Mean", "Averages the members' probabilities. The quickest to train."),
    "vote": Way(
        "Weighted voting",
        "Each member votes for one tag, and counts as much as it is usually right about that tag.",
    ),
    "tagpair": Way(
        "TagPair",
        "Learns, for each pair of members, which tag is right when they say this and that.",
    ),
    "stacked": Way(
        "Meta-tagger",
        "Learns when to believe whom, from the members' probabilities, the neighbouring tags and "
        "any helper taggers.",
    ),
}
# How the text for self-training is drawn from the genres.
MIXES = {
    "natural": Way("As it comes", "Each genre in proportion to its untagged text."),
    "balanced": Way("Balanced", "As much of each genre."),
    "shares": Way("Chosen genres", "One genre, or several in shares of your own."),
}
LEAST_AMOUNT = 100


@dataclass(frozen=True)
class Recipe:
    members: tuple[str, ...] = ("crf", "net")
    combination: str = "mean"
    # Whether the members read helper taggers' tags. If not, only the meta-tagger does.
    serial: bool = True
    self_training: str = ""  # one of MIXES, or nothing
    genres: tuple[tuple[str, float], ...] = ()  # with their shares, for that mix
    amount: int = 100_000  # of words to self-train on, at most

    def __post_init__(self) -> None:
        """Recipes that give the same model are made equal."""
        if not self.members or not set(self.members) <= set(KINDS):
            raise ModelError(f"Choose one or more members from {', '.join(KINDS)}.")
        if self.combination not in COMBINATIONS:
            raise ModelError(f"Choose a combination from {', '.join(COMBINATIONS)}.")
        if self.self_training not in ("", *MIXES):
            raise ModelError(f"Choose a mix for self-training from {', '.join(MIXES)}.")
        if not isinstance(self.amount, int) or not LEAST_AMOUNT <= self.amount <= MOST_WORDS:
            raise ModelError(f"Self-training takes from {LEAST_AMOUNT} to {MOST_WORDS:,} words.")
        shares = dict(self.genres) if self.self_training == "shares" else {}
        if self.self_training == "shares" and not (
            any(shares.values()) and all(0 <= x < float("inf") for x in shares.values())
        ):
            raise ModelError("Give at least one genre a share above 0, and none a share below.")
        members = tuple(x for x in KINDS if x in self.members)
        alone = len(members) == 1 and self.combination != "stacked"
        settled = {
            "members": members,
            "combination": "mean" if alone else self.combination,
            "genres": tuple(sorted((str(x), float(n)) for x, n in shares.items() if n)),
            "amount": self.amount if self.self_training else Recipe.amount,
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Recipe":
        """From what `changes` gave. Other keys are passed over."""
        return cls(**{x.name: values[x.name] for x in fields(cls) if x.name in values})

    def changes(self) -> dict[str, Any]:
        """The fields that are not the default's, for JSON."""
        return {name: x for name, x in asdict(self).items() if x != getattr(DEFAULT, name)}

    @property
    def title(self) -> str:
        """The members and their combination, in words."""
        members = " + ".join(KINDS[name].title for name in self.members)
        if self.combination == "mean":
            return members
        helpers = "" if self.serial else ", which alone reads helper taggers"
        way = COMBINATIONS[self.combination].title
        return f"{members} ({way}{helpers if self.combination == 'stacked' else ''})"

    @property
    def mix_title(self) -> str:
        """Where the text for self-training comes from, in words."""
        if self.self_training != "shares":
            return MIXES[self.self_training].title if self.self_training else "None"
        shares = {genre or "text without genre": share for genre, share in self.genres}
        if len(shares) == 1:
            return f"Only {next(iter(shares))}"
        return ", ".join(f"{share / sum(shares.values()):.0%} {x}" for x, share in shares.items())

    @property
    def reads_encoder(self) -> bool:
        return "net" in self.members

    def kinds(self, *, encoder: bool = False) -> list[Kind]:
        kinds = [KINDS[name] for name in self.members]
        if not (encoder and self.reads_encoder):
            return kinds
        # Beside an encoder's time a second network costs nothing, and evens out the first's luck.
        shares = {"crf": 0.3, "net": 0.35, "second_net": 0.35}
        kinds.append(KINDS["net"]._replace(name="second_net"))
        return [kind._replace(share=shares.get(kind.name, kind.share)) for kind in kinds]

    def contents(self) -> Contents:
        return {} if self == DEFAULT else {"recipe": [json.dumps(self.changes())]}

    @classmethod
    def restore(cls, stored: Stored) -> "Recipe":
        if "recipe" not in stored:
            return DEFAULT
        try:
            return cls(**json.loads(stored.strings("recipe")[0]))
        except (IndexError, OverflowError, RecursionError, TypeError, ValueError) as error:
            raise damaged("its recipe cannot be read") from error


DEFAULT = Recipe()
