import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.management.base import TagsiftCommand
from annotator.management.helping import Outputs, add_helper_option
from annotator.management.reading import add_reading_options, reading_settings
from corpora.formats import read_gold
from corpora.formats.base import TAG_COLUMNS
from taggers.evaluation import evaluate
from taggers.model import Model

LABELS = {
    "tags": "Tags",
    **{column.lower(): f"  {column}" for column in TAG_COLUMNS},
    "known_tags": "  of known words",
    "unknown_tags": "  of unknown words",
    "lemmas": "Lemmas",
    "analyses": "Tag and lemma",
}


class Command(TagsiftCommand):
    help = "Score a model against a gold file of any format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--model", required=True, type=Path)
        parser.add_argument(
            "--json", action="store_true", help="print JSON, with shares from 0 to 1"
        )
        add_helper_option(parser, tagging=True)
        add_reading_options(parser)

    def handle(self, *, file: Path, model: Path, **options: Any) -> str:
        tagger, gold = Model.load(model), read_gold(file, settings=reading_settings(options))
        outputs = Outputs(tagger, options)
        scores = asdict(evaluate(tagger, outputs.tell(gold)))
        outputs.report()
        by_column = dict(enumerate(scores.pop("field_accuracy")))
        scores |= {column.lower(): by_column.get(i) for i, column in enumerate(TAG_COLUMNS)}
        if options["json"]:
            return json.dumps(scores, indent=2)
        rows = [("Words", f"{scores['words']:,}")]
        rows += [
            (text, f"{scores[key]:.2%}") for key, text in LABELS.items() if scores[key] is not None
        ]
        rows += [("Errors made", f"{scores['errors']:,}")]
        rows += [("Errors predicted", f"{scores['expected_errors']:,.0f}")]
        return "\n".join(f"{label:<20}{value:>10}" for label, value in rows)
