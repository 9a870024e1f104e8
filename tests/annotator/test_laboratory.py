"""The laboratory's pages, job and command."""

import io
import json
from dataclasses import dataclass
from unittest.mock import Mock

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotator import serving
from annotator.charts import BOTTOM, LEFT, RIGHT, TOP, series_chart
from annotator.crossing import tasks as crossing
from annotator.jobs.actions import active_jobs, cancel_job
from annotator.jobs.models import LAB_QUEUE, QUEUES, Job
from annotator.jobs.running import claim, execute
from annotator.lab import actions, corpus, stored
from annotator.lab.models import Study
from annotator.lab.tasks import run_experiment
from annotator.management.commands import lab as command
from annotator.review import spot_checks
from annotator.rules import offers
from corpora import versions
from corpora.formats import read_gold
from corpora.models import Token
from taggers.lab.corpus import sentences_of, words_in
from taggers.lab.experiment import Experiment, Setting, setting
from taggers.lab.experiments import EXPERIMENTS
from taggers.lab.report import Report, Table
from taggers.model_file import ModelError
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.training import train
from tests.building import VERB, conllu, store, url, work
from tests.support import SAMPLE

GOLD = sorted(SAMPLE.glob("gold-*"))


@dataclass(frozen=True)
class Settings:
    size: int = setting(3, Setting("Size", least=1, most=9))
    genre: str = setting("", Setting("Genre", among="genres"))

    def __post_init__(self):
        if self.size == 7:
            raise ModelError("Seven will not do.")


@pytest.fixture
def probe(monkeypatch):
    """An experiment that reports what it was given, after calling `probe.during`."""

    def run(given, settings, progress):
        run.during()
        rows = [[f"=<b>\x1b{given.light}", settings.size]]
        table = Table("seen", "Seen", {"Word": "text", "Size": "number"}, rows)
        return Report("Done.", [table], Recipe(("crf",)))

    run.during = lambda: None
    monkeypatch.setitem(EXPERIMENTS, "probe", Experiment("probe", "Probe", "", Settings, run))
    return run


@pytest.fixture
def lab(capsysbinary, monkeypatch):
    monkeypatch.setattr(command, "prepare_database", lambda: None)

    def lab(*arguments):
        call_command("lab", *map(str, arguments), stderr=io.StringIO())
        return capsysbinary.readouterr().out.decode()

    return lab


def begin(client, project, **values):
    return client.post(url("experiment", project, "probe"), {"size": 3} | values)


def test_runs_queue_up_apart_from_other_work_and_a_second_click_adds_none(
    project, manager, probe, monkeypatch
):
    monkeypatch.setattr(actions, "MOST_WAITING", 2)
    first, again, second = (begin(manager, project, size=size).url for size in (1, 1, 2))
    assert first == again != second
    assert "2 experiments are under way" in begin(manager, project).text
    assert not active_jobs(project)
    assert [queue for queue, kinds in QUEUES.items() if Job.Kind.LAB in kinds] == [LAB_QUEUE]
    work()
    assert "=&lt;b&gt;" in manager.get(second).text
    csv = b"".join(manager.get(second, {"csv": "seen"}).streaming_content).decode("utf-8-sig")
    assert csv.splitlines()[1].startswith("'=<b>")
    assert (
        'value="2"'
        in manager.get(url("experiment", project, "probe"), {"like": second.split("/")[-2]}).text
    )


def test_a_run_holds_up_no_cross_validation_or_learning_of_rules(
    project, manager, probe, monkeypatch
):
    monkeypatch.setattr(crossing, "is_stale", lambda _: True)
    begin(manager, project)
    crossing.cross_if_due(project)
    assert active_jobs(project).update(state=Job.State.DONE, finished=timezone.now())
    offers.learn_if_due(project)
    assert active_jobs(project).get().kind == Job.Kind.RULES


def test_models_to_compare_are_listed_with_their_recipes(project, manager):
    counts = dict.fromkeys(["gold_words", "decided_words", "calibration_words"], 0)
    made = {"recipe": {"members": ["hmm"]}, "helpers": {"key": "<Frog>"}, "has_lemmas": False}
    project.versions.create(number=1, file="a", **made, **counts)
    page = manager.get(url("experiment", project, "comparison")).text
    assert '"version-1">Version 1: HMM, helped by &lt;Frog&gt;<' in page


@pytest.mark.parametrize("stop", [cancel_job, lambda job: actions.delete(job.study)])
def test_a_run_that_is_cancelled_or_deleted_meanwhile_stores_nothing(project, manager, probe, stop):
    begin(manager, project)
    probe.during = lambda: stop(project.jobs.get())
    work()
    assert not Study.objects.exclude(report="")
    assert manager.get(url("laboratory", project)).status_code == 200


def test_only_the_latest_attempt_at_a_run_writes(project, manager, probe):
    begin(manager, project)
    stale = claim(project.jobs.get())
    latest = claim(project.jobs.get())
    execute(stale, run_experiment)
    assert not Study.objects.get().report
    execute(latest, run_experiment)
    assert (Study.objects.get().summary, project.jobs.get().state) == ("Done.", "done")


def test_a_refusal_is_shown_on_the_run(project, manager):
    page = manager.post(
        url("experiment", project, "evaluation"), {"split": "fixed", "folds": 2}
    ).url
    work()
    assert "There is nothing to test on" in manager.get(page).text


def test_an_admin_puts_a_proposal_in_use(project, manager, admin, probe):
    page = begin(manager, project).url
    work()
    assert "Use this" not in manager.get(page).text
    assert "Use this" in admin.get(page).text
    admin.post(url("use-finding", project, Study.objects.get().pk))
    project.refresh_from_db()
    assert versions.recipe_of(project) == Recipe(("crf",))


def test_the_light_tagset_is_checked_and_remembered(project, tokens, manager, probe, lab):
    assert "part of no tag" in manager.post(url("light-tagset", project), {"patterns": "Case"}).text
    manager.post(url("light-tagset", project), {"patterns": "XPOS"})
    page = begin(manager, project).url
    work(Job.Kind.LAB)
    assert "\x1bXPOS" in manager.get(page).text
    assert "=<b>\\x1bXPOS" in lab("probe", "--project", "Test")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("size", 10, "less than or equal to 9"), ("size", 7, "Seven"), ("genre", "x", "no “x”")],
)
def test_form_and_command_refuse_the_same(project, manager, probe, lab, name, value, cause):
    assert cause in begin(manager, project, **{name: value}).text
    for source in (["--project", "Test"], GOLD[:1]):
        with pytest.raises(CommandError, match=cause):
            lab("probe", *source, f"--{name}", value)
    assert not Study.objects.exists()


def test_a_corpus_has_no_machine_output_or_spot_checks_and_tests_no_picked_words(
    project, tokens, alice
):
    store(project, "# meta::Genre = news\n" + conllu("g/g/NOUN/NN/_"), "gold.conllu", gold=True)
    for form in ("a2", "b1", "c1"):
        alice.decide(tokens[form], VERB)
    Token.objects.filter(pk=tokens["b1"].pk).update(withheld=True)
    gold, decided = corpus.corpus_of(project, ignore, sentences=True)[0].checked
    assert (gold.genre, gold.picked, decided.picked) == ("news", False, True)
    assert [list(s.tags) for s in decided.sentences] == [[None, VERB, None], [VERB]]
    untagged = sentences_of(corpus.corpus_of(project, ignore, sentences=True)[0].untagged)
    assert [any(s.tags) for s in untagged] == [False] * 3


def test_a_large_project_is_sampled_with_equal_room_for_each_genre(project, monkeypatch):
    for name, value in {"MOST_CHECKED": 10, "MOST_UNTAGGED": 20, "_RUN": 2}.items():
        monkeypatch.setattr(corpus, name, value)
    store(project, conllu(*(f"g{n}/g/NOUN/NN/_" for n in range(40))), gold=True)
    for genre, count in {"large": 60, "small": 4, "fair": 30}.items():
        store(project, f"# meta::genre = {genre}\n" + conllu(*[genre] * count), f"{genre}.conllu")
    found, size = corpus.corpus_of(project, ignore, sentences=True)
    assert size == "10 checked words, 20 of other text (a sample)"
    assert {d.genre: words_in([d]) for d in found.untagged} == {"small": 4, "fair": 8, "large": 8}


def test_a_project_and_its_files_have_the_same_statistics(project, lab):
    for path in GOLD[:2]:
        store(project, path.read_bytes(), path.name, gold=True)
    store(project, conllu("not checked"))
    sources = ["--project", "Test"], GOLD[:2]
    ours, theirs = (Report.from_json(lab("statistics", *x, "--json")) for x in sources)
    assert (ours.summary, ours.table("documents")) == (theirs.summary, theirs.table("documents"))
    everything = Report.from_json(lab("statistics", *sources[0], "--text", "all", "--json"))
    assert everything.table("size")[0]["Untagged"] == 2


def test_documents_and_genres_can_come_from_sentence_ids(tmp_path, lab):
    ids = ["news-1.s1", "talk-1.s1", "news-1.s2"]
    text = "".join(f"# sent_id = {name}\n" + conllu("a/a/X/X/_") for name in ids)
    (path := tmp_path / "a.conllu").write_text(text)
    patterns = ["--document-pattern", r"^[^.]+", "--genre-pattern", r"(\w+)-"]
    rows = Report.from_json(lab("statistics", path, *patterns, "--json")).table("documents")
    assert [list(row.values())[:3] for row in rows] == [
        ["news-1", "news", 2],
        ["talk-1", "talk", 1],
    ]


def test_two_models_are_compared_only_on_what_neither_learned(tmp_path, lab):
    models = []
    for path, columns in zip(GOLD, (["UPOS"], ["UPOS", "XPOS", "FEATS"]), strict=False):
        models += ["--model", tmp_path / f"{path.stem}.model"]
        train(read_gold(path, columns), recipe=Recipe(("unigram",))).model.save(models[-1])
    summary = json.loads(lab("comparison", *GOLD[:3], *models, "--json"))["summary"]
    assert f"On {sum(len(s.forms) for s in read_gold(GOLD[2])):,} words" in summary
    with pytest.raises(CommandError, match="neither model has learned from"):
        lab("comparison", *GOLD[:2], *models)


def test_a_projects_spot_checks_come_with_their_answers_and_weights(project, tokens, alice):
    spot_checks.draw_round(project, alice.user, np.random.default_rng(0))
    check = project.spot_checks.earliest("pk")
    alice.decide(check.token, VERB)
    ((sentence, place, tag, weight),) = stored.spot_checks(project)
    assert (sentence.forms[place], tag, weight) == (check.token.form, VERB, check.weight)
    assert not any(sentence.tags)


def test_the_laboratorys_worker_runs_only_while_there_is_work(project, manager, probe, monkeypatch):
    monkeypatch.setattr(serving, "Child", lambda role, listener: Mock(role=role, ended=False))
    monkeypatch.setattr(serving, "close_old_connections", lambda: None)
    monkeypatch.setattr(serving, "LINGER_SECONDS", 0)
    with serving.Children(serving.WORKERS) as workers:
        running = []
        for step in (lambda: None, lambda: begin(manager, project), lambda: None, work):
            step()
            workers.tend()
            running.append(LAB_QUEUE in [child.role for child in workers.running])
    assert running == [False, True, True, False]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "points", [[(5, 0.9)], [(0, 0), (0, 0)], [(0.03, 0.9012), (2000, 0.9013)], [(2, 1), (20, 1)]]
)
def test_a_plots_points_lie_within_its_axes(points, log):
    chart = series_chart({"a": points, "none": []}, x="x", y="y", log=log, joined=True)
    for x, y in (map(float, pair.split(",")) for pair in chart.series[0].line.split()):
        assert LEFT <= x <= RIGHT
        assert TOP <= y <= BOTTOM
    assert len({tick.label for tick in chart.y_ticks}) == len(chart.y_ticks) > 1
    assert (chart.y_ticks[0].label == "0%") == (points[0][1] == 0)


def test_points_without_room_for_a_label_get_marks_of_their_own_in_the_legend():
    series = {f"member {n}": [(1, 0.9)] for n in range(6)}
    chart = series_chart(series, x="x", y="y", log=False, joined=False)
    keys = [each.key for each in chart.series if each.key]
    assert len(set(keys)) == len(keys) == 6 - len(chart.labels) > 0


def test_the_curves_of_two_helpers_differ_in_line_and_those_of_four_at_least_in_mark():
    series = {f"curve {n}": [(1, 0.8), (2, 0.9)] for n in range(11)}
    drawn = series_chart(series, x="x", y="y", log=False, joined=True).series
    assert len({each.style for each in drawn[:7]}) == 7
    assert len({(each.style, each.key) for each in drawn}) == 11
