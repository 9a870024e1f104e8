"""Reading an outside tagger's output, for use as a helper."""

import re
from collections.abc import Iterable

from corpora.formats.base import FormatError
from corpora.formats.source import Source
from taggers.helping.output import Output
from taggers.tags import fields

_FRACTION = re.compile(r"-?\d[.,]\d{3,}")


def read_output(sources: Iterable[Source]) -> Output:
    outputs = []
    for source in sources:
        passages = source.read() if source.format.holds_annotation else []
        if not any(any(passage.tags) for passage in passages):
            cause = f"it is read as {source.format.label}, and no word in it has a tag"
            raise FormatError(f"{cause}; give the tagger’s output, not its input", file=source.name)
        tags = {tag for passage in passages for tag in passage.tags if tag}
        # Nobody sees a preview of how these files are read.
        if 2 * sum(any(map(_FRACTION.fullmatch, fields(tag))) for tag in tags) > len(tags):
            cause = f"it is read as {source.format.label}, and then has scores for tags"
            advice = "check its first rows, or remove the column of scores"
            raise FormatError(f"{cause}; {advice}", file=source.name)
        outputs.append(Output.of([passage.sentence() for passage in passages]))
    return Output.joined(outputs)
