"""Learning curves with and without a helper tagger, and Frog's output against gold.

Frog may have been trained on the Dutch text, so its curves are an upper bound. `en-spoken` has
under 20,000 words, so all of it stands in for them, and its test file has only 2,266.
"""

from corpora.formats import open_files
from corpora.formats.outputs import read_output
from taggers.helping.helpers import with_tags
from taggers.lab import curves, outputs
from taggers.lab.corpus import sentences_of
from taggers.model import Helper
from taggers.progress import ignore
from taggers.training import train
from tests.benchmarks.lab_data import documents, treebank
from tests.support import SHARED

FEW, MANY = 5000, 20_000


def _helped(corpus, name, source):
    checked, test = (
        [d._replace(sentences=with_tags([Helper(name, name, source)], d.sentences)) for d in part]
        for part in (corpus.checked, corpus.test)
    )
    return corpus._replace(checked=checked, test=test, helpers=[name])


def _curves(report, name, corpus, largest):
    found = curves.run(corpus, curves.Settings(ways=("serial",), largest=largest), ignore)
    # The meta-tagger trains five times, so its curve stops early.
    meta = curves.run(
        corpus, curves.Settings(ways=("meta",), largest=min(largest, 2 * FEW)), ignore
    )
    rows = found.table("points") + meta.table("points")
    points = {(x["Tagger"], x["Checked words"]): 100 * x["Full tag"] for x in rows}
    for (tagger, words), accuracy in points.items():
        report.note(f"{name}: {tagger}, {words:,} words, % right", accuracy)
    print(f"    {found.summary}")
    many = max(words for _, words in points if words <= MANY)
    for tagger in dict.fromkeys(tagger for tagger, _ in points if tagger != curves.ALONE):
        label = f"{name}: {tagger}, {FEW:,} against {many:,}"
        report.target(label, points[tagger, FEW], goal=points[curves.ALONE, many])


def _dutch(report, test, largest):
    files = [SHARED / "formats" / "frog" / f"nl-{x}.tagger-only.tsv" for x in ("train", "test")]
    frog = read_output(source for path in files for source in open_files(path))
    corpus = _helped(treebank("nl", test), "Frog", frog)
    _curves(report, "nl", corpus, largest)
    for row in outputs.run(corpus, outputs.Settings(), ignore).table("taggers"):
        for column in ("Words covered", "Full tag", "Part of speech"):
            report.note(f"nl, XPOS alone: {row['Tagger']}, {column.lower()}, %", 100 * row[column])


def _spoken(report, test, largest):
    written = sentences_of(documents("en", "train" if test else "dev"))
    model = train([s._replace(lemmas=[None] * len(s.forms)) for s in written]).model
    corpus = _helped(treebank("en-spoken", test), "en", model)
    _curves(report, "en-spoken", corpus, largest)


def measure(report, *, tuning=False):
    """When `tuning`, on less text and without the test files."""
    test, largest = (None, FEW) if tuning else ("test", 100_000)
    _dutch(report, test, largest)
    _spoken(report, test, largest)
