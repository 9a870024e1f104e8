"""Answers that the browser saves as a file."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_ROWS_A_PIECE = 1000


def attachment(name: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(
        pieces,
        content_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )


def _csv(rows: Iterator[Sequence[str]]) -> Iterator[bytes]:
    yield "\ufeff".encode()
    while some := list(islice(rows, _ROWS_A_PIECE)):
        text = io.StringIO()
        csv.writer(text).writerows(some)
        yield text.getvalue().encode()


def csv_download(name: str, rows: Iterator[Sequence[str]]) -> StreamingHttpResponse:
    return attachment(f"{name}.csv", _csv(rows))
