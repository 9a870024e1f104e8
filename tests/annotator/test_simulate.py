"""`tagsift simulate`, on the demo's gold files."""

import os
import re
from io import StringIO
from itertools import islice

import pytest
from django.core.management import CommandError, call_command

from annotator.review.queues import Queues
from annotator.review.simulation import Simulation
from corpora.formats import read_gold
from corpora.models import Project
from corpora.training_data import decided_sentences, gold_sentences
from tests.building import conllu, store, work
from tests.support import SAMPLE
from tests.tiny_encoder import make_encoder, needs_encoder

*GOLD, FILE = sorted(SAMPLE.glob("gold-*"))
GOLD = GOLD[:2]


def rows(path):
    return [line.split("\t") for line in path.read_text().splitlines() if re.match(r"\d+\t", line)]


def simulate(file, output, *options, gold=GOLD):
    printed = StringIO()
    arguments = [file, "--train", *gold, "--output", output, "--retrain-every", 100, *options]
    call_command("simulate", *map(str, arguments), stdout=printed)
    return rows(output), printed.getvalue()


def asked(words):
    return ["Reviewed=Yes" in word[9].split("|") for word in words]


def rewritten(source, path, change):
    lines = [line.split("\t") for line in source.read_text().splitlines()]
    numbers = iter(range(len(lines)))
    lines = [change(next(numbers), x) if x[0].isdigit() else x for x in lines]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return simulate(FILE, tmp_path_factory.mktemp("simulate") / "out.conllu")


def test_reaches_the_target_by_asking_a_part(outcome):
    words, printed = outcome
    right = [a[2:6] == b[2:6] for a, b in zip(words, rows(FILE), strict=True)]
    assert all(
        is_right for is_right, was_asked in zip(right, asked(words), strict=True) if was_asked
    )
    assert 0.98 < sum(right) / len(words) < 1
    assert 0.05 < sum(asked(words)) / len(words) < 0.6
    assert re.search(rf"Reviewed +{sum(asked(words)):,} \(", printed)
    assert re.search(rf"Both truly right +{sum(right) / len(words):.2%}", printed)
    assert re.search(r"as spot checks +[1-9].*\nRetrainings +[1-9]", printed)


def test_gold_that_is_not_asked_for_changes_nothing(outcome, tmp_path):
    """The input also carries stale marks, which must go."""
    words, was_asked = outcome[0], asked(outcome[0])

    def spoil(i, cells):
        misc = "|".join(x for x in (cells[9], "Reviewed=Yes") if x != "_")
        return cells if was_asked[i] else [*cells[:2], "junk", "X", "XX", *cells[5:9], misc]

    spoilt = rewritten(FILE, tmp_path / "spoilt.conllu", spoil)
    assert simulate(spoilt, tmp_path / "out.conllu")[0] == words


def test_a_file_is_held_to_the_columns_that_it_fills(outcome, tmp_path):
    bare = rewritten(FILE, tmp_path / "a.conllu", lambda i, x: [*x[:2], "_", x[3], "_", *x[5:]])
    words, printed = simulate(bare, tmp_path / "out.conllu", "--target", 0.97)
    assert sum(asked(words)) < sum(asked(outcome[0])) / 2
    assert {word[4] for word in words} == {"_"}
    assert "Lemmas" not in printed


def test_asks_what_the_application_asks(project, alice):
    store(project, GOLD[0].read_bytes(), gold=True)
    store(project, GOLD[1].read_bytes(), gold=True)
    text = store(project, FILE.read_bytes())
    work()
    project.refresh_from_db()
    gold = gold_sentences(project) + decided_sentences(project)
    simulation = Simulation(Project(), gold, [sentence.forms for sentence in read_gold(FILE)])
    tokens = list(project.tokens.filter(sentence__document__upload=text).order_by("pk"))
    shown = {item["token"] for item in alice.load()["items"]}
    questions = simulation.questions()
    assert {tokens[next(questions)].pk for _ in shown} == shown
    assert simulation.outlook().threshold == Queues(project).outlook.threshold


def test_the_outlook_can_be_read_after_any_answer():
    text = read_gold(FILE)[:30]
    simulation = Simulation(Project(target=1), read_gold(GOLD[0])[:5], [s.forms for s in text])
    tags, counts = [tag for sentence in text for tag in sentence.tags], set()
    for word in islice(simulation.questions(), 80):
        simulation.answer(word, tags[word], None)
        counts.add(simulation.outlook().spot_checks)
    assert counts >= {0, 1, 2, 3}


def test_unused_gold_is_not_passed_on_and_a_link_stays_a_link(tmp_path):
    (file := tmp_path / "a.conllu").write_text(conllu("cats/cat/NOUN/NNS sleep/sleep/VERB/VBP"))
    (gold := tmp_path / "b.conllu").write_text(conllu("cats/_/NOUN sleep/_/VERB"))
    (link := tmp_path / "link").symlink_to(tmp_path / "out")
    words = simulate(file, link, gold=[gold])[0]
    assert [word[2:5] for word in words] == [["_", "NOUN", "_"], ["_", "VERB", "_"]]
    assert link.is_symlink()


def test_writes_into_a_pipe(tmp_path):
    (file := tmp_path / "a.conllu").write_text(conllu("cats/cat/NOUN"))
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        call_command("simulate", file, "--train", file, "--output", pipe, stdout=StringIO())
        assert "Reviewed=Yes" in reader.read()


@needs_encoder
def test_takes_an_encoder(tmp_path):
    (file := tmp_path / "a.conllu").write_text(conllu("cats/cat/NOUN sleep/sleep/VERB"))
    options = ["--encoder", make_encoder(tmp_path / "encoder")]
    words, printed = simulate(file, tmp_path / "out", *options, gold=[file])
    assert asked(words) == [True, True]  # Without an estimate, all is asked.
    assert re.search("Estimated accuracy +none", printed)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a/a/NOUN", ["--target", 99], "between 0 and 1"),
        ("a/a/NOUN", ["--target", "nan"], "between 0 and 1"),
        ("a/a/NOUN", ["--seed", -1], "negative"),
        ("a/a/NOUN", ["--output", GOLD[0]], "would overwrite"),
        ("a/_/NOUN", ["--counts", "lemmas"], "needs lemmas"),
        ("a/a/_/_/Case=Nom", [], "no tag column"),
        ("a", [], "cannot be gold"),
    ],
)
def test_refuses_what_it_cannot_do(tmp_path, text, options, message):
    (file := tmp_path / "a.conllu").write_text(conllu(text))
    with pytest.raises(CommandError, match=message):
        simulate(file, tmp_path / "out", *options)
    assert list(tmp_path.iterdir()) == [file]
