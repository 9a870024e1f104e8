"""How a model is put together."""

import json
from dataclasses import asdict, dataclass

from taggers.member import Kind
from taggers.members import KINDS
from taggers.model_file import Contents, ModelError, Stored, damaged


@dataclass(frozen=True)
class Recipe:
    members: tuple[str, ...] = ("crf", "net")
    combination: str = "mean"
    # Whether the members read helper taggers' tags. If not, only the meta-tagger does.
    serial: bool = True

    def __post_init__(self) -> None:
        if not self.members or not set(self.members) <= set(KINDS):
            raise ModelError(f"Choose one or more members from {', '.join(KINDS)}.")
        object.__setattr__(self, "members", tuple(x for x in KINDS if x in self.members))

    def kinds(self, *, encoder: bool = False) -> list[Kind]:
        kinds = [KINDS[name] for name in self.members]
        if not encoder or "net" not in self.members:
            return kinds
        # Beside an encoder's time a second network costs nothing, and evens out the first's luck.
        shares = {"crf": 0.3, "net": 0.35, "second_net": 0.35}
        kinds.append(KINDS["net"]._replace(name="second_net"))
        return [kind._replace(share=shares.get(kind.name, kind.share)) for kind in kinds]

    def contents(self) -> Contents:
        return {} if self == DEFAULT else {"recipe": [json.dumps(asdict(self))]}

    @classmethod
    def restore(cls, stored: Stored) -> "Recipe":
        if "recipe" not in stored:
            return DEFAULT
        try:
            return cls(**json.loads(stored.strings("recipe")[0]))
        except (IndexError, TypeError, ValueError) as error:
            raise damaged("its recipe cannot be read") from error


DEFAULT = Recipe()
