"""From bytes to passages, for a million words in each format, beside other libraries."""

import importlib.util
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle
from statistics import median

import folia.main as folia

from corpora.formats import FORMATS, Passage, open_bytes, open_file
from corpora.formats.tag_fields import one_field
from tests.benchmarks.measuring import DATA, TREEBANKS, timed
from tests.benchmarks.report import Report
from tests.corpora.format_samples import word_document
from tests.support import SHARED

WORDS = 1_000_000
RUNS = 3
# For the slowest readers, whose speed does not depend on the size.
FEWER_WORDS = 100_000
COLUMNS = ("tsv", "csv", "frog", "treetagger", "treetagger -prob", "tnt", "vertical", "pyrrha")
TARGETS = {**dict.fromkeys(("conllu", *COLUMNS), 300_000), "tei": 50_000, "folia": 50_000}


def words_in(passages: list[Passage]) -> int:
    return sum(len(passage.forms) for passage in passages)


def treebanks() -> tuple[bytes, list[Passage], list[Passage]]:
    """As CoNLL-U, as passages, and the first of those."""
    data, passages = b"", []
    for name in cycle(TREEBANKS):
        data += (path := DATA / name / "train.conllu").read_bytes()
        passages += open_file(path).read()
        if words_in(passages) >= WORDS:
            break
    return data, passages, passages[: len(passages) * FEWER_WORDS // words_in(passages)]


def with_probabilities(passages: list[Passage]) -> bytes:
    """As TreeTagger writes with -prob: most words are certain, and the others have a rival."""
    lines = []
    words = (word for p in passages for word in zip(p.forms, p.tags, p.lemmas, strict=True))
    for number, (form, tag, lemma) in enumerate(words):
        rest = 0 if number % 5 else number % 499_979 / 1e6
        rival = f"\tX {form} {rest:.6f}" if rest else ""
        lines.append(f"{form}\t{one_field(tag)} {lemma or '<unknown>'} {1 - rest:.6f}{rival}\n")
    return "".join(lines).encode()


def files() -> Iterator[tuple[str, bytes]]:
    conllu, passages, fewer = treebanks()
    frog = (SHARED / "formats" / "frog" / "nl-train.tagger-only.tsv").read_bytes()
    yield "conllu", conllu
    # Not repeated up to a million words: equal rows would be read faster than real ones.
    yield "frog", frog + (SHARED / "formats" / "frog" / "nl-test.tagger-only.tsv").read_bytes()
    yield "treetagger -prob", with_probabilities(passages)
    yield "docx", word_document(*(passage.text() for passage in fewer))
    for name, format in FORMATS.items():
        if format.renderer and name != "conllu":
            chosen = fewer if name == "xlsx" else passages
            if name == "folia":
                chosen = chosen[: len(chosen) // 2]  # All would pass the limit on a file's size.
                chosen = [replace(p, tags=[f"\t{one_field(t)}\t" for t in p.tags]) for p in chosen]
            yield name, format.render(chosen, "sample")


def rate(read: Callable[[], int]) -> float:
    words, seconds = timed(read)
    return words / seconds.cpu


def speed(read: Callable[[], int]) -> float:
    return median(rate(read) for _ in range(RUNS))


def first_reading(name: str, data: bytes) -> float:
    def read() -> int:
        source = open_bytes("sample" + FORMATS[name].suffixes[0], data)
        assert source.format.name == name, source.format.name
        return words_in(source.read())

    for other in ("a.txt", "a.tsv"):
        open_bytes(other, b"This loads the compiled code.").read()
    return rate(read)


def measure_format(report: Report, label: str, data: bytes) -> None:
    # Each run gets a new process, as the readers remember cells that they have seen.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        found = median(pool.map(first_reading, [label.split()[0]] * RUNS, [data] * RUNS))
    if label in TARGETS:
        report.check(f"{label}: reading, words/s", found, ",.0f", least=TARGETS[label])
    else:
        report.note(f"{label}: reading, words/s", found, ",.0f")


def measure_peers(report: Report) -> None:
    path = DATA / "en" / "train.conllu"
    passages = open_file(path).read()
    if importlib.util.find_spec("conllu"):
        import conllu

        def parse() -> int:
            conllu.parse(path.read_text())
            return words_in(passages)

        report.note("conllu: reading, words/s, the conllu package", speed(parse), ",.0f")
    few = passages[:1000]
    few = [replace(p, tags=[f"\t{one_field(tag)}\t" for tag in p.tags]) for p in few]
    data = FORMATS["folia"].render(few, "sample")
    theirs = speed(lambda: sum(1 for _ in folia.Document(string=data).words()))
    report.note("folia: reading, words/s, the FoLiA library", theirs, ",.0f")


def measure(report: Report) -> None:
    for label, data in files():
        measure_format(report, label, data)
    measure_peers(report)
