"""Files in and out, without Django. `known` lists the formats."""

from corpora.formats.archive import MAX_FILE_MB, MAX_STREAMED_MB, check_size
from corpora.formats.base import (
    Candidate,
    Choice,
    Cut,
    Format,
    FormatError,
    Passage,
    Passages,
    Remark,
    id_prefix,
)
from corpora.formats.joining import converted, joined_conllu, whole_or_marked
from corpora.formats.known import FORMATS, WRITABLE
from corpora.formats.paths import (
    join_columns,
    open_as_conllu,
    open_file,
    open_files,
    open_stream,
    read_gold,
    read_gold_files,
    stream_files,
)
from corpora.formats.source import Source, open_binary, open_bytes, unpack, unpack_binary
from corpora.formats.tag_fields import keep_columns

__all__ = [
    "FORMATS",
    "MAX_FILE_MB",
    "MAX_STREAMED_MB",
    "WRITABLE",
    "Candidate",
    "Choice",
    "Cut",
    "Format",
    "FormatError",
    "Passage",
    "Passages",
    "Remark",
    "Source",
    "check_size",
    "converted",
    "id_prefix",
    "join_columns",
    "joined_conllu",
    "keep_columns",
    "open_as_conllu",
    "open_binary",
    "open_bytes",
    "open_file",
    "open_files",
    "open_stream",
    "read_gold",
    "read_gold_files",
    "stream_files",
    "unpack",
    "unpack_binary",
    "whole_or_marked",
]
