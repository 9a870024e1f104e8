"""Reading an outside tagger's output, for use as a helper."""

from collections.abc import Iterable

from corpora.formats.base import FormatError
from corpora.formats.source import Source
from taggers.helping.output import Output


def read_output(sources: Iterable[Source]) -> Output:
    outputs = []
    for source in sources:
        passages = source.read() if source.format.holds_annotation else []
        if not any(any(passage.tags) for passage in passages):
            cause = f"it is read as {source.format.label}, and no word in it has a tag"
            raise FormatError(f"{cause}; give the tagger’s output, not its input", file=source.name)
        outputs.append(Output.of([passage.sentence() for passage in passages]))
    return Output.joined(outputs)
