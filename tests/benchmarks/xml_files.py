"""TEI and FoLiA files of 100,000 words: `make bench NAME=workbench ARGS=xml_files`."""

import re

from corpora.formats import Cut, open_bytes
from tests.benchmarks.measuring import timed
from tests.support import SHARED

WORDS = 100_000
# Each sample, with the tags between which it is repeated.
SAMPLES = {
    "Frog's FoLiA": ("frog/frog.folia.xml", b"<p ", b"</text>"),
    "SoNaR's FoLiA": ("folia/sonar-two-tagsets.folia.xml", b"<div ", b"</text>"),
    "plain FoLiA": ("folia/galahad.folia.xml", b"<p ", b"</text>"),
    "tagged TEI": ("tei/galahad.tei.xml", b"<div>", b"</body>"),
    "untokenised TEI": ("tei/letter.tei.xml", b"<head", b"</body>"),
}


def enlarged(path, first, last):
    data = (SHARED / "formats" / path).read_bytes()
    start, end = data.index(first), data.rindex(last)
    times = WORDS // sum(len(passage.forms) for passage in open_bytes(path, data).read())
    copies = (re.sub(b'id="', b'id="n%d' % n, data[start:end]) for n in range(times))
    return b"".join([data[:start], *copies, data[end:]])


def least_seconds(work):
    return min(timed(work)[1].cpu for _ in range(3))


def measure_file(report, label, data):
    def opened():
        return open_bytes("sample.xml", data)

    passages = opened().read()
    words, last = sum(len(passage.forms) for passage in passages), passages[-1].locators[0]
    report.note(f"{label}: MB", len(data) / 1e6, ".1f")
    rate = words / least_seconds(lambda: opened().read())
    report.target(f"{label}: words read a second", rate, ",.0f", must=50_000, goal=100_000)
    seconds = least_seconds(lambda: opened().objection(Cut("split_word", last, last)))
    report.note(f"{label}: seconds to open and judge a split", seconds)
    for share, changed in (("a tenth", passages[::10]), ("all", passages)):
        for passage in changed:
            passage.tags = ["\tN(soort,mv,basis)\t"] * len(passage.forms)
        seconds = timed(lambda: opened().write(passages))[1].cpu
        report.note(f"{label}: seconds to export, {share} changed", seconds)


def measure(report):
    for label, sample in SAMPLES.items():
        measure_file(report, label, enlarged(*sample))
