"""What a file will be imported as, found out without storing any of it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice

from corpora import duplicates, formats
from corpora.formats import Choice, FormatError, Passage
from corpora.formats.decoding import ENCODINGS, OTHER_ENCODINGS
from corpora.formats.text import PlainText
from corpora.importing import passages_of, stored_bytes
from corpora.incoming import Kind, TagMatch, fitted_source, has_tags, tag_counts
from corpora.models import Project, Upload

FIRST_SENTENCES, FIRST_WORDS = 6, 40
# Splitting all of a long plain text would take minutes, and its start shows how that will go.
LONG_TEXT_BYTES = 1_000_000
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
    for passage in islice(passages, FIRST_SENTENCES):
        offers = passage.candidates or [[]] * len(passage.forms)
        scores = (word[0].score if word else None for word in offers)
        words = zip(passage.forms, passage.tags, passage.lemmas, scores, strict=True)
        first.append(list(islice(words, left)))
        if not (left := left - len(first[-1])):
            break
    return first


def _count(preview: Preview, passages: list[Passage]) -> None:
    preview.documents = 1 + sum(p.starts_document is not None for p in islice(passages, 1, None))
    preview.sentences = len(passages)
    for passage in passages:
        preview.words += (words := len(passage.forms))
        preview.tagged += words - passage.tags.count(None)
        preview.lemmas += words - passage.lemmas.count(None)
        if passage.candidates:
            preview.scored += sum(bool(w) and w[0].score is not None for w in passage.candidates)
    preview.first, preview.metadata = _first_words(passages), passages[0].metadata
    preview.opening = " ".join(p.text() for p in passages[:FIRST_SENTENCES])[:200]


def _examples(passages: list[Passage], values: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {value: [] for value in values}
    lacking = set(found)
    for passage in passages:
        if not lacking.isdisjoint(passage.tags):
            for form, tag in zip(passage.forms, passage.tags, strict=True):
                if tag in lacking and (form := form[:40]) not in found[tag]:
                    found[tag].append(form)
                    if len(found[tag]) == 3:
                        lacking.remove(tag)
    return found


def expects_no_model(project: Project) -> bool:
    gold = project.uploads.filter(gold=True).exclude(state=Upload.State.DISCARDED)
    return not project.model_id and not gold.exists()


def _can_keep(upload: Upload, passages: list[Passage]) -> bool:
    """Whether it has tags, and the project could take them."""
    try:
        TagMatch(upload, tag_counts(passages)).check_columns(upload)
    except FormatError:
        return False
    return has_tags(passages)


def _estimate(upload: Upload, preview: Preview, file: PlainText) -> None:
    start = next(file.blocks())
    scale = sum(map(len, file.blocks())) / len(start)
    source = formats.open_bytes(
        upload.name, start.encode(), {"format": "text", "encoding": "utf-8"}
    )
    _count(preview, passages_of(upload, source))
    preview.words, preview.sentences = (
        round(int(count * scale), -2) for count in (preview.words, preview.sentences)
    )
    preview.estimated, upload.words_digest = True, duplicates.text_digest(file.blocks())


def _read(upload: Upload, preview: Preview, first_time: bool) -> None:
    source = fitted_source(upload, stored_bytes(upload))
    preview.format = source.format.name
    preview.choices = [c._replace(sample=[s[:60] for s in c.sample]) for c in source.choices()]
    if isinstance(source.file, PlainText) and len(source.file.data) > LONG_TEXT_BYTES:
        _estimate(upload, preview, source.file)
        return
    passages = passages_of(upload, source)
    _count(preview, passages)
    upload.words_digest = duplicates.words_digest(passages)
    as_text = Kind.of(upload) == Kind.TEXT
    if first_time and as_text and expects_no_model(upload.project) and _can_keep(upload, passages):
        Kind.TAGGED.give_to(upload)
        preview.proposed, as_text = True, False
    if not as_text:
        counts = tag_counts(passages)
        match = TagMatch(upload, counts)
        examples = _examples(passages, match.unknown)
        preview.new_tags = {value: (counts[value], examples[value]) for value in match.unknown}
        match.check_columns(upload)


def read(upload: Upload) -> None:
    """Give the upload its preview and its digest, and perhaps another kind. Nothing is saved."""
    old, upload.words_digest = Preview.of(upload), ""
    preview = Preview(read=True, proposed=old.proposed, choices=_bare_choices(upload))
    try:
        _read(upload, preview, first_time=not upload.preview)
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
