"""A model's recipe on the command line."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from django.core.management import CommandError

from taggers.members import KINDS
from taggers.recipe import COMBINATIONS, DEFAULT, Recipe


def add_recipe_options(parser: ArgumentParser, *, genres: bool) -> None:
    parser.add_argument(
        "--member",
        action="append",
        choices=KINDS,
        metavar="NAME",
        help=f"one of {', '.join(KINDS)}; repeat for more (default: {', '.join(DEFAULT.members)})",
    )
    parser.add_argument(
        "--combination",
        choices=COMBINATIONS,
        default=DEFAULT.combination,
        help="how the members are combined (default: %(default)s)",
    )
    parser.add_argument(
        "--helpers-to-meta-tagger",
        action="store_true",
        help="keep helper taggers' tags from the members; needs --combination stacked",
    )
    about = "also learn from the untagged text as the model tags it, if held-out words show a gain"
    if genres:
        mixes = "MIX is natural (default), balanced, a genre, or shares such as news=2,blog=1"
        parser.add_argument(
            "--self-train", nargs="?", const="natural", metavar="MIX", help=f"{about}. {mixes}"
        )
    else:
        parser.add_argument("--self-train", action="store_const", const="natural", help=about)
    parser.add_argument(
        "--self-train-words",
        type=int,
        default=DEFAULT.amount,
        metavar="N",
        help="the most words to self-train on (default: %(default)s)",
    )


def _shares(mix: str) -> tuple[tuple[str, float], ...]:
    if "=" not in mix:
        return ((mix, 1.0),)
    try:
        pairs = (item.rsplit("=", 1) for item in mix.split(","))
        return tuple((genre.strip(), float(share)) for genre, share in pairs)
    except ValueError:
        raise CommandError(f"--self-train {mix}: write shares as news=2,blog=1") from None


def chosen_recipe(options: Mapping[str, Any]) -> Recipe:
    if options["helpers_to_meta_tagger"] and options["combination"] != "stacked":
        raise CommandError("--helpers-to-meta-tagger needs --combination stacked")
    mix = options["self_train"] or ""
    if not mix and options["self_train_words"] != DEFAULT.amount:
        raise CommandError("--self-train-words needs --self-train")
    is_named = mix in ("", "natural", "balanced")
    recipe = Recipe(
        tuple(options["member"] or DEFAULT.members),
        options["combination"],
        not options["helpers_to_meta_tagger"],
        mix if is_named else "shares",
        () if is_named else _shares(mix),
        options["self_train_words"],
    )
    if options["encoder"] and not recipe.reads_encoder:
        raise CommandError("--encoder needs --member net, as no other member reads it")
    return recipe
