"""Times the search engine on a million words: warm, after a restart, and after changes."""

import random
import re
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from os import environ
from pathlib import Path

import django

from tests.support import SHARED, environment, run

COPIES = 5
OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ")
GOAL_MS = 100
# By name: the query and its order.
QUERIES = {
    "rare word": ("mosque", "text"),
    "plain words": ("I don't know", "text"),
    "frequent tag": ('[tag="NOUN"]', "text"),
    "part of a tag": ('[part="Number=Plur" & lemma!="be"]', "text"),
    "regular expression": ('[word="un.*ed"%c]', "text"),
    "negated class": ('[word="[^aeiou]+"]', "text"),
    "without accents": ('"cafe.*"%cd', "text"),
    "sequence": ('[tag="DET"] [tag="ADJ"]* @[tag="NOUN"]+', "text"),
    "gap": ('[lemma="take"] []{0,5} "off|out|up"', "text"),
    "repeated group": ('([tag="ADP"] [tag="DET"]? [tag="NOUN|PROPN"]+){2,} []* </s>', "text"),
    "person": ('[person="anna"]', "text"),
    "note": ('[note=".*check.*"]', "text"),
    "metadata": ('[tag="VERB"] within <doc genre="reviews"/>', "text"),
    "doubtful, by doubt": ('[state="doubtful"]', "doubt"),
    "frequent word, by left": ("the", "left"),
    "every word, by right": ("[]", "right"),
}


def _text():
    """The English treebank several times over. Each copy respells its rare words, which makes
    the vocabulary grow as that of a real corpus does."""
    lines = (SHARED / "data/en/train.conllu").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not re.match(r"# (text|sent_id)", line)]
    counts = Counter(row[1] for row in rows if len(row) > 1)
    for copy in range(COPIES):
        for row in rows:
            if copy and len(row) > 1 and counts[row[1]] <= 3 and row[3] in OPEN_CLASSES:
                added = random.Random(f"{copy}{row[1]}").choice("aeiou") + "klmr"[copy - 1]
                row = [row[0], row[1][:2] + added + row[1][2:], *row[2:]]
            yield "\t".join(row) + "\n"


def _call(home, settings, module, name, *arguments):
    own = environment(home) | {"DJANGO_SETTINGS_MODULE": "annotator.settings"} | settings
    environ.clear()
    environ.update(own)
    django.setup()
    return getattr(import_module(f"tests.benchmarks.{module}"), name)(*arguments)


def step(home, name, *arguments, module="search_steps", settings=()):
    """Call a function of the module in a new process, as after a restart."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call, home, dict(settings), module, name, *arguments).result()


def build(home):
    """Make a data folder whose project 1 has a million tagged words, unless it is there."""
    if not (home / "built").exists():
        with tempfile.TemporaryDirectory() as folder:
            large = Path(folder) / "large.conllu"
            large.write_text("".join(_text()))
            run(home, "import", "p", SHARED / "data/en/dev.conllu", "--gold")
            run(home, "import", "p", large)
        step(home, "add_people_and_metadata")
        (home / "built").touch()
    run(home, "migrate")


def measure(home, report):
    for name, value in step(home, "catch_up").items():
        report.note(name, value, ",.0f")
    for name, (query, order) in QUERIES.items():
        for when, milliseconds in step(home, "time_query", query, order).items():
            label = f"{name}, {when} (ms)"
            report.check(label, milliseconds, ".0f", most=GOAL_MS, required=False)
