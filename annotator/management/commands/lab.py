import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from annotator.lab.actions import light_of
from annotator.lab.corpus import corpus_of
from annotator.lab.files import MOST_WORDS, Reader
from annotator.lab.forms import Offer, SettingsForm, defaults
from annotator.lab.offers import offer, offer_of
from annotator.lab.showing import as_text, printable
from annotator.management.base import TagsiftCommand, add_columns_option, write_bytes
from annotator.management.database import prepare_database, project_called
from annotator.management.helping import add_helper_option, read_helpers
from annotator.management.reading import add_reading_options, reading_settings
from annotator.progress_bar import progress_bar
from corpora.formats.base import TAG_COLUMNS, clean
from corpora.reading import accepted_tags
from taggers.helping.helpers import for_tagging
from taggers.helping.output import Output
from taggers.lab.comparison import Judge, judged
from taggers.lab.corpus import Corpus, helped, size_of
from taggers.lab.experiment import Experiment, Setting, described
from taggers.lab.experiments import EXPERIMENTS
from taggers.lab.levels import Levels
from taggers.lab.scoring import levels_of
from taggers.model import Helper, Model
from taggers.progress import Progress

ROWS = 20


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ArgumentTypeError(f"not a regular expression: {error}") from None


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _add_setting(group: Any, name: str, default: Any, about: Setting) -> None:
    several = isinstance(default, tuple)
    choices = ", ".join(filter(None, about.choices or ()))
    usual = ",".join(default) if several else default
    words = [
        f"{about.label}.",
        about.help,
        choices and f"{'Any' if several else 'One'} of: {choices}.",
    ]
    words += ["Separate them by commas." * several, f"Default: {usual}" * (usual != "")]
    how: dict[str, Any] = {"metavar": "N" if isinstance(default, int | float) else name.upper()}
    if isinstance(default, bool):
        how = {"action": BooleanOptionalAction}
    elif several:
        how |= {"action": "extend", "type": lambda text: [x.strip() for x in text.split(",") if x]}
    help = " ".join(filter(None, words)).replace("%", "%%")
    group.add_argument(_option(name), dest=f"setting {name}", help=help, **how)


def _add_file_options(parser: Any) -> None:
    files = partial(parser.add_argument, nargs="+", action="extend", type=Path, metavar="FILE")
    files("--test", help="gold files to test on (default: a held-out part of FILE)")
    files("--untagged", help="text without annotation")
    parser.add_argument("--lexicon", type=Path, metavar="FILE", help="a word list")
    patterns = partial(parser.add_argument, type=_pattern, metavar="REGEX")
    patterns("--genre-pattern", help="finds the genre in a document's name, such as '^[a-z]+'")
    patterns("--document-pattern", help="finds a document's name in each sent_id")
    most = f"refuse files with more words in all (default: {MOST_WORDS:,})"
    parser.add_argument("--most-words", type=int, metavar="N", help=most)
    add_helper_option(parser)
    add_columns_option(parser)
    add_reading_options(parser)


def _add_options(parser: ArgumentParser, experiment: Experiment) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="gold files")
    parser.add_argument("--project", metavar="NAME", help="use a project in place of files")
    parser.add_argument("--light", metavar="PATTERNS", help="what the light tagset leaves out")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    parser.add_argument("--rows", type=int, default=ROWS, metavar="N", help="rows a table, at most")
    group = parser.add_argument_group("the experiment's settings")
    for setting in described(experiment.settings):
        _add_setting(group, *setting)
    group = parser.add_argument_group("with files")
    _add_file_options(group)
    if experiment.needs == "models":
        group.add_argument("--model", action="append", type=Path, help="a model file; give two")
    parser.set_defaults(file_options=[(x.dest, x.option_strings[0]) for x in group._group_actions])


def _settings(experiment: Experiment, options: Mapping[str, Any], offered: Offer | None) -> Any:
    """Without an offer, whatever a corpus may have is taken to be there."""
    values = defaults(experiment)
    values |= {x: given for x in values if (given := options[f"setting {x}"]) is not None}
    if offered is None:
        named = [x for v in values.values() for x in (v if isinstance(v, list) else [str(v)]) if x]
        offered = dict.fromkeys(offer_of(Corpus([])), named)
    form = SettingsForm(experiment, offered, values)
    for name, errors in form.errors.items():
        raise CommandError(printable(f"{_option(name)}: " * (name in values) + str(errors[0])))
    return form.settings


def _judge(path: Path, helpers: Sequence[Helper]) -> Judge:
    model = Model.load(path)
    outputs = {x.key: x.source for x in helpers if isinstance(x.source, Output)}
    for needed in model.helpers:
        if needed.is_outside and needed.name not in outputs:
            raise CommandError(
                f'{path} reads a helper\'s output; add --helper "{needed.name}=FILE"'
            )
    own = {needed.key: outputs[needed.name] for needed in model.helpers if needed.is_outside}
    return lambda sentences: judged(model, for_tagging(model, own, sentences), {})


def _from_files(options: Mapping[str, Any], progress: Progress) -> Corpus:
    helpers = read_helpers(options)
    models = {str(path): _judge(path, helpers) for path in options.get("model") or ()}
    patterns = options["genre_pattern"], options["document_pattern"]
    reader = Reader(options["columns"] or TAG_COLUMNS, reading_settings(options), *patterns)
    reader.most_words = options["most_words"] or MOST_WORDS
    others = options["test"] or (), options["untagged"] or (), options["lexicon"]
    corpus = reader.corpus(options["files"], *others)
    corpus = corpus._replace(models=models, light=clean(options["light"] or ""))
    levels_of(corpus).check()
    return helped(corpus, helpers, progress)


def _from_project(
    experiment: Experiment, options: Mapping[str, Any], progress: Progress
) -> tuple[Corpus, str, Any]:
    if given := [option for dest, option in options["file_options"] if options[dest]]:
        raise CommandError(f"{given[0]} is for files, and a project has its own")
    prepare_database()
    project = project_called(options["project"])
    settings = _settings(experiment, options, offer(project))
    if options["light"] is not None:
        Levels(list(accepted_tags(project.pk).values()), options["light"]).check()
    light = light_of(project) if options["light"] is None else options["light"]
    corpus, size = corpus_of(project, progress, sentences=experiment.reads_sentences)
    return corpus._replace(light=light), size, settings


class Command(TagsiftCommand):
    help = "Run an experiment on gold files, which needs no database, or on a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        choices = parser.add_subparsers(dest="experiment", required=True, metavar="EXPERIMENT")
        for each in EXPERIMENTS.values():
            about = {"help": each.title, "description": each.description}
            _add_options(choices.add_parser(each.name, **about), each)  # type: ignore[arg-type]

    def handle(self, **options: Any) -> None:
        experiment = EXPERIMENTS[options["experiment"]]
        if bool(options["files"]) == bool(options["project"]):
            raise CommandError("name either gold files or a --project")
        if options["rows"] < 1:
            raise CommandError("--rows: give 1 or more")
        _settings(experiment, options, None)
        with progress_bar("Reading") as show:
            if options["project"]:
                corpus, size, settings = _from_project(experiment, options, show)
            else:
                corpus = _from_files(options, show)
                size, settings = size_of(corpus), _settings(experiment, options, offer_of(corpus))
        self.say(f"{experiment.title}: {size}.")
        with progress_bar(experiment.title) as show:
            report = experiment.run(corpus, settings, show)
        lines = [report.as_json()] if options["json"] else as_text(report, options["rows"])
        write_bytes(f"{line}\n".encode(errors="backslashreplace") for line in lines)
