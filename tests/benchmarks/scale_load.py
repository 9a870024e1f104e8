"""Correctors who work as the review screen does."""

import random
import threading
import time
from contextlib import contextmanager
from uuid import uuid4

from tests.benchmarks.scale_stack import Visitor

SECONDS_A_DECISION = 2
REFILL_BELOW = 10  # As in static/review/work.js.


class Corrector(Visitor):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.items, self.saves, self.loads, self.errors = [], [], [], []

    def load(self):
        answer = self.ask("review/items/", {"tab": self.tab, "queue": "review"})
        data = answer.json()
        words = {word["id"]: word for sentence in data["sentences"] for word in sentence["words"]}
        self.items = [(item["queue"], words[item["token"]]) for item in data["items"]]
        self.loads.append(answer.milliseconds)
        return self.items

    def decide(self):
        """For the second candidate as often as the tagger doubts its first."""
        assert self.items or self.load(), "the queue is empty"
        queue, word = self.items.pop(0)
        options, doubt = word["candidates"].split("\n")[:2], word["doubts"][0]
        tag, lemma, _ = options[-(random.randrange(10_000) < doubt)].split("\t")
        act = {"client_id": uuid4(), "tab": self.tab, "queue": queue, "person": self.id}
        seen = {"seen_version": word["version"], "doubt": doubt, "milliseconds": 2000}
        path = f"review/tokens/{word['id']}/decide/"
        self.saves.append(self.ask(path, act | seen | {"tag": tag, "lemma": lemma}).milliseconds)

    def work(self, stop):
        due = time.monotonic() + random.uniform(0, SECONDS_A_DECISION)
        while not stop.wait(due - time.monotonic()):
            due += SECONDS_A_DECISION
            try:
                self.decide()
                if len(self.items) < REFILL_BELOW:
                    self.load()
            except (AssertionError, OSError) as error:
                self.errors.append(repr(error))


@contextmanager
def working(correctors):
    """They are at different places in their items, as people who did not all start at once."""
    for corrector in correctors:
        del corrector.load()[REFILL_BELOW + random.randrange(REFILL_BELOW) :]
        corrector.saves, corrector.loads, corrector.errors = [], [], []
    stop = threading.Event()
    threads = [threading.Thread(target=each.work, args=[stop]) for each in correctors]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
