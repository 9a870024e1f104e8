import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from annotator.management.base import TagsiftCommand, add_columns_option
from annotator.progress_bar import progress_bar
from corpora.formats import read_gold_files
from corpora.formats.base import TAG_COLUMNS
from taggers.training import train


class Command(TagsiftCommand):
    help = "Train a model on gold CoNLL-U files. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--model", required=True, type=Path, metavar="OUT")
        add_columns_option(parser)

    def handle(self, *, files: list[Path], model: Path, **options: Any) -> None:
        if model.is_dir() or not model.parent.is_dir():
            raise CommandError(f"{model}: --model must name a file in a folder that exists")
        if model.exists() and any(model.samefile(file) for file in files):
            raise CommandError(f"{model}: the model would overwrite this gold file")
        columns = options["columns"] or TAG_COLUMNS
        sentences = [sentence for file in read_gold_files(files, columns) for sentence in file]
        with progress_bar("Training") as show:
            trained = train(sentences, progress=show)
        # An interrupted write must not cost the model that was there.
        partial = model.with_name(f"{model.name}.{os.getpid()}.partial")
        trained.model.save(partial)
        partial.replace(model)
        words = sum(len(sentence.forms) for sentence in sentences)
        summary = f"Wrote {model}: {words:,} words, {len(trained.model.tags):,} tags."
        self.stderr.write(summary, style_func=str)
