import shlex
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from annotator.documents.partial import check_whole
from annotator.management.base import TagsiftCommand, write_bytes
from annotator.management.database import prepare_database, project_called
from corpora.exporting import Export, ready_uploads
from corpora.formats import WRITABLE
from corpora.formats.base import clean
from corpora.refusal import Refused


class Command(TagsiftCommand):
    help = "Write a project's files, with their present annotation, to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--without-gold", action="store_true", help="leave out the gold files")
        parser.add_argument(
            "--without-partial",
            action="store_true",
            help="leave out files that are imported only in part, which otherwise stop the export",
        )
        parser.add_argument(
            "--format", choices=WRITABLE, help="convert to this (default: the format it came in)"
        )
        parser.add_argument(
            "--file",
            action="append",
            dest="files",
            metavar="NAME",
            help="only the file that was uploaded under this name; repeat for more",
        )
        parser.add_argument("--doubt", action="store_true", help="add each word's state and doubt")
        parser.add_argument("--zip", action="store_true", help="a zip, even of CoNLL-U files")

    def handle(self, **options: Any) -> None:
        prepare_database()
        project = project_called(options["project"])
        uploads = ready_uploads(project, without_gold=options["without_gold"])
        wanted = set(map(clean, options["files"] or ()))
        if not options["without_partial"]:
            advice = "Let its import finish, or leave it out with --without-partial."
            try:
                check_whole(project, advice, **({"name__in": wanted} if wanted else {}))
            except Refused as refusal:
                raise CommandError(refusal) from None
        if lacking := wanted - {upload.name for upload in uploads}:
            raise CommandError(f"{project.name} has no file called {min(lacking)!r}")
        uploads = [upload for upload in uploads if not wanted or upload.name in wanted]
        export = Export(uploads, project.name, options["format"], options["doubt"], options["zip"])
        if export.filename.endswith((".zip", ".xlsx")) and sys.stdout.isatty():
            raise CommandError(f"this export is not text; add > {shlex.quote(export.filename)}")
        if export.zipped and not options["zip"]:
            self.say("The files cannot be joined, and come as a zip.")
        for loss in export.losses():
            self.say(f"Dropped: {loss}")
        write_bytes(export.pieces())
