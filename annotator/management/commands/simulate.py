from argparse import ArgumentParser
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management import CommandError

from annotator.management.base import (
    TagsiftCommand,
    add_columns_option,
    add_encoder_option,
    check_output,
    replacing,
)
from annotator.management.helping import add_helper_option, helper_paths, read_helpers
from annotator.management.reading import add_reading_options, reading_settings
from annotator.management.recipes import add_recipe_options, chosen_recipe
from annotator.progress_bar import progress_bar
from annotator.review.simulation import Simulation
from corpora.formats import Source, conllu, open_as_conllu, read_gold_files
from corpora.formats.base import TAG_COLUMNS, FormatError, Settings, filled_columns
from corpora.formats.sheets import annotated
from corpora.models import Project
from taggers.evaluation import compare_lemmas, compare_tags
from taggers.progress import Progress
from taggers.sentence import Sentence
from taggers.tags import NOTHING, SEPARATOR, fields


def _read(
    train: list[Path], source: Source, columns: Collection[str], settings: Settings
) -> tuple[list[Sentence], list[Sentence]]:
    """The gold data and the text's true annotation, in the columns that both fill."""

    def read(wanted: Collection[str]) -> tuple[list[Sentence], list[Sentence]]:
        truth = [passage.sentence() for passage in source.read_gold(wanted)]
        return list(chain(*read_gold_files(train, wanted, settings=settings))), truth

    gold, truth = read(columns)
    ours, theirs = (set(filled_columns(chain(*(s.tags for s in x)))) for x in (gold, truth))
    if not ours & theirs:
        raise FormatError("it fills no tag column that the gold data fills", file=source.name)
    if ours != theirs:
        gold, truth = read(ours & theirs)
    if not any(any(sentence.lemmas) for sentence in gold):
        truth = [sentence.without_lemmas() for sentence in truth]
    return gold, truth


def _marked(source: Source, simulation: Simulation) -> Iterator[str]:
    """Columns that the run did not use are emptied, so that their gold cannot pass for a result."""
    result = iter(simulation.result())
    marks = iter(np.where(simulation.reviewed, "Reviewed=Yes", "").tolist())
    for sheet in conllu.sheets([source.conllu(source.read())]):
        sentence = next(result) if sheet.words else Sentence.untagged([])
        tags = [SEPARATOR.join(x or NOTHING for x in fields(tag or "")) for tag in sentence.tags]
        lemmas = [lemma or NOTHING for lemma in sentence.lemmas]
        yield annotated(sheet, tags, lemmas, (("Reviewed=",), islice(marks, len(sheet.words))))


def _review(simulation: Simulation, truth: list[Sentence], show: Progress) -> None:
    tags = [tag for sentence in truth for tag in sentence.tags]
    lemmas = [lemma for sentence in truth for lemma in sentence.lemmas]
    for asked, word in enumerate(simulation.questions(), 1):
        simulation.answer(word, tags[word], lemmas[word])
        if asked % 100 == 0:
            show(asked / (asked + simulation.outlook().to_review))


def _summary(simulation: Simulation, truth: list[Sentence]) -> str:
    result = simulation.result()
    has_field, field_wrong = compare_tags([tag or "" for s in result for tag in s.tags], truth)
    has_lemma, lemma_wrong = compare_lemmas([lemma for s in result for lemma in s.lemmas], truth)
    has_tag, tag_wrong = has_field.sum(axis=1) > 0, field_wrong.sum(axis=1) > 0
    words = len(has_tag)
    asked = len(simulation.answers)
    estimate = simulation.outlook().accuracy_now
    rows = [
        ("Words", f"{words:,}"),
        ("Reviewed", f"{asked:,} ({asked / words:.1%})"),
        ("  as spot checks", f"{len(simulation.spot_checks):,}"),
        ("Retrainings", f"{simulation.retrainings:,}"),
        ("Estimated accuracy", f"{estimate:.2%}" if estimate else "none"),
    ]
    truths = {"Tags": (has_tag, tag_wrong), "Lemmas": (has_lemma, lemma_wrong)}
    if has_tag.any() and has_lemma.any():
        truths["Both"] = has_tag | has_lemma, tag_wrong | lemma_wrong
    rows += [
        (f"{what} truly right", f"{1 - wrong[has].mean():.2%}")
        for what, (has, wrong) in truths.items()
        if has.any()
    ]
    return "\n".join(f"{label:<20}{value:>18}" for label, value in rows)


class Command(TagsiftCommand):
    help = "Run the review loop on a gold file, whose annotation answers for the corrector."

    def add_arguments(self, parser: ArgumentParser) -> None:
        default = Project()
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--train", required=True, nargs="+", type=Path, metavar="GOLD")
        parser.add_argument("--output", required=True, type=Path, metavar="OUT")
        parser.add_argument(
            "--target", type=float, default=default.target, help="default: %(default)s"
        )
        parser.add_argument(
            "--counts",
            choices=Project.Counts.values,
            default=default.counts,
            help="what the target is about (default: tags and lemmas both)",
        )
        parser.add_argument(
            "--retrain-every",
            type=int,
            default=default.retrain_decisions,
            metavar="N",
            help="decisions between retrainings; 0 for never (default: %(default)s)",
        )
        parser.add_argument("--seed", type=int, default=0)
        add_recipe_options(parser, genres=False)
        add_helper_option(parser)
        add_encoder_option(parser)
        add_columns_option(parser)
        add_reading_options(parser)

    def handle(self, *, file: Path, train: list[Path], output: Path, **options: Any) -> str:
        if not 0 < options["target"] <= 1:
            raise CommandError("--target is a share between 0 and 1, such as 0.99")
        if min(options["retrain_every"], options["seed"]) < 0:
            raise CommandError("--retrain-every and --seed cannot be negative")
        check_output(output, "--output", [file, *train, *helper_paths(options)])
        settings, recipe = reading_settings(options), chosen_recipe(options)
        source = open_as_conllu(file, settings)
        gold, truth = _read(train, source, options["columns"] or TAG_COLUMNS, settings)
        project = Project(
            target=options["target"],
            counts=options["counts"],
            retrain_decisions=options["retrain_every"],
            encoder=options["encoder"] or "",
            recipe=recipe.changes(),
        )
        if not any(any(sentence.lemmas) for sentence in truth):
            if project.counts == Project.Counts.LEMMAS:
                raise CommandError("--counts lemmas needs lemmas in FILE and in GOLD")
            project.counts = Project.Counts.TAGS
        text, helpers = [s.forms for s in truth], read_helpers(options)
        with progress_bar("Training") as show:
            simulation = Simulation(project, gold, text, options["seed"], show, helpers)
        with progress_bar("Reviewing") as show:
            _review(simulation, truth, show)
        with replacing(output) as partial:
            partial.write_bytes("".join(_marked(source, simulation)).encode())
        return _summary(simulation, truth)
