"""Looking at an audit's pages and files."""

import csv
import io

from annotator.audits import archives
from tests.auditing import files_of


def kept_files(audit):
    """The fields that point to each of its files."""
    audit.refresh_from_db(fields=["archive", "frozen_copy"])
    fields = {str(audit.archive): "archive", str(audit.frozen_copy): "frozen_copy"}
    names = archives.names_of(audit)
    assert set(fields) <= {"", *names}
    return [fields.get(name) for name in names]


def content(audit, field):
    audit.refresh_from_db(fields=[field])
    with getattr(audit, field).open("rb") as file:
        return file.read()


def text(response):
    return " ".join(response.content.decode().split())


def sample_of(audit):
    return list(
        csv.DictReader(io.StringIO(files_of(audit)["audit-sample.csv"].decode("utf-8-sig")))
    )
