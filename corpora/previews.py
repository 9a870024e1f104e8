"""What a file will be imported as, found out without storing any of it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import chain, islice

from corpora import formats
from corpora.formats import Choice, FormatError, Passage, Source
from corpora.formats.decoding import ENCODINGS, OTHER_ENCODINGS
from corpora.formats.text import PlainText
from corpora.importing import passages_of, stored_file, tokeniser_for
from corpora.incoming import Kind, Survey, TagMatch, fitted_source, surveying
from corpora.models import Project, Upload

FIRST_SENTENCES, FIRST_WORDS = 6, 40
# Splitting all of a long plain text would take minutes, and its start shows how that will go.
LONG_TEXT = 60_000  # characters
GUESS = ("", "As detected")

# Form, tag, lemma and score.
Word = tuple[str, str | None, str | None, float | None]


@dataclass
class Preview:
    """Kept in `Upload.preview`. Meanwhile its settings are only those that were chosen."""

    read: bool = False
    error: str = ""
    format: str = ""
    # The format that it was first taken for. Such files can be given the same settings at once.
    recognised_as: str = ""
    # It came as text, and is offered as another tagger's output.
    proposed: bool = False
    choices: list[Choice] = field(default_factory=list)
    documents: int = 0
    sentences: int = 0
    words: int = 0
    estimated: bool = False  # Those two, from the start of the text.
    tagged: int = 0
    lemmas: int = 0
    scored: int = 0
    first: list[list[Word]] = field(default_factory=list)
    opening: str = ""
    metadata: dict[str, str] = field(default_factory=dict)  # Of the first document.
    # The words with each tag that the project lacked, and the first few of them.
    new_tags: dict[str, tuple[int, list[str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, upload: Upload) -> "Preview":
        preview = cls(**upload.preview)
        preview.choices = [Choice(*choice) for choice in preview.choices]
        return preview

    def give_to(self, upload: Upload) -> None:
        upload.preview = asdict(self)

    @property
    def format_label(self) -> str:
        return formats.FORMATS[self.format].label if self.format else ""

    @property
    def encoding(self) -> str:
        return next((choice.value for choice in self.choices if choice.key == "encoding"), "")

    def chosen(self, before: Mapping[str, str], sent: Mapping[str, str]) -> dict[str, str]:
        """What a person has set, once they send the choices back. All else is guessed again."""
        settings, stale = {}, False
        for key, _, value, options, _, leads in self.choices:
            wanted = sent[key] if sent.get(key) in dict(options) else value
            if wanted != value or (key in before and (not stale or key == "encoding")):
                settings[key] = wanted
            stale |= leads and wanted != value
        return {key: value for key, value in settings.items() if value}


def _bare_choices(upload: Upload) -> list[Choice]:
    """For a file that cannot even be opened."""
    known = [(format.name, format.label) for format in formats.FORMATS.values()]
    encodings = list((ENCODINGS | OTHER_ENCODINGS).items())
    return [
        Choice("format", "Format", upload.format, [GUESS, *known], leads=True),
        Choice("encoding", "Encoding", upload.encoding, [GUESS, *encodings], leads=True),
    ]


def _first_words(passages: Iterable[Passage]) -> list[list[Word]]:
    first, left = [], FIRST_WORDS
    for passage in passages:
        offers = passage.candidates or [[]] * len(passage.forms)
        scores = (word[0].score if word else None for word in offers)
        words = zip(passage.forms, passage.tags, passage.lemmas, scores, strict=True)
        first.append(list(islice(words, left)))
        if not (left := left - len(first[-1])):
            break
    return first


def _show(preview: Preview, survey: Survey, first: list[Passage]) -> None:
    for name in ("documents", "sentences", "words", "tagged", "lemmas", "scored"):
        setattr(preview, name, getattr(survey, name))
    preview.first, preview.metadata = _first_words(first), first[0].metadata
    preview.opening = " ".join(passage.text() for passage in first)[:200]


def expects_no_model(project: Project) -> bool:
    gold = project.uploads.filter(gold=True).exclude(state=Upload.State.DISCARDED)
    return not project.model_id and not gold.exists()


def _can_keep(upload: Upload, survey: Survey) -> bool:
    """Whether it has tags, and the project could take them."""
    try:
        TagMatch(upload, survey.tags).check_columns(upload)
    except FormatError:
        return False
    return survey.tagged > 0


def _count_text(upload: Upload, preview: Preview, file: PlainText) -> None:
    """From its start, if it is long."""
    start, length = "", 0
    for block in file.blocks():
        start = start if len(start) >= LONG_TEXT else (start + block).lstrip()[:LONG_TEXT]
        length += len(block)
    settings = {"format": "text", "encoding": "utf-8"}
    source = formats.open_bytes(upload.name, start.encode(), settings)
    passages = list(passages_of(upload, source, tokeniser_for(upload, source)))
    _show(preview, Survey.of(passages), passages[:FIRST_SENTENCES])
    if len(start) == LONG_TEXT:
        preview.estimated = True
        preview.words, preview.sentences = (
            round(count * length // LONG_TEXT, -2) for count in (preview.words, preview.sentences)
        )


def _reading(upload: Upload, preview: Preview, source: Source, first_time: bool) -> Iterator[None]:
    preview.format = source.format.name
    preview.choices = [c._replace(sample=[s[:60] for s in c.sample]) for c in source.choices()]
    passages = passages_of(upload, source, tokeniser_for(upload, source))
    first = [] if isinstance(source.file, PlainText) else list(islice(passages, FIRST_SENTENCES))
    survey = yield from surveying(upload, source, chain(first, passages))
    if isinstance(source.file, PlainText):
        _count_text(upload, preview, source.file)
        return
    _show(preview, survey, first)
    as_text = Kind.of(upload) == Kind.TEXT
    if first_time and as_text and expects_no_model(upload.project) and _can_keep(upload, survey):
        Kind.TAGGED.give_to(upload)
        preview.proposed, as_text = True, False
    if not as_text:
        match = TagMatch(upload, survey.tags)
        preview.new_tags = {tag: (survey.tags[tag], survey.examples[tag]) for tag in match.unknown}
        match.check_columns(upload)


def reading(upload: Upload) -> Iterator[None]:
    """Give the upload its preview and its digest, and perhaps another kind. Nothing is saved.

    It pauses now and then, so that a job can give way.
    """
    old, upload.words_digest = Preview.of(upload), ""
    preview = Preview(read=True, proposed=old.proposed, choices=_bare_choices(upload))
    try:
        with stored_file(upload) as file:
            source = fitted_source(upload, file)
            yield from _reading(upload, preview, source, first_time=not upload.preview)
    except FormatError as error:
        preview.error = str(error)
    preview.recognised_as = old.recognised_as if upload.preview else preview.format
    preview.give_to(upload)


def fail(upload: Upload, error: str) -> None:
    """Show this instead of what reading it found. Nothing is saved."""
    preview = Preview.of(upload)
    preview.read, preview.error = True, error
    preview.choices = preview.choices or _bare_choices(upload)
    preview.give_to(upload)
