from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from annotator.management.base import TagsiftCommand, write_bytes
from annotator.management.database import prepare_database
from corpora.exporting import export, ready_uploads
from corpora.formats.base import clean
from corpora.models import Project


class Command(TagsiftCommand):
    help = "Write a project's files, with their present annotation, to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--without-gold", action="store_true", help="leave out the gold files")
        parser.add_argument("--format", choices=["conllu"], help="plain text also comes as CoNLL-U")

    def handle(self, **options: Any) -> None:
        prepare_database()
        project = Project.objects.filter(name=clean(options["project"])).first()
        if project is None:
            names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
            raise CommandError(
                f"no project is called {options['project']!r}; there are: {names or 'none'}"
            )
        write_bytes(export(ready_uploads(project, without_gold=options["without_gold"])))
