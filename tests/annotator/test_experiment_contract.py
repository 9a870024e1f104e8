"""Every experiment, through its form, its job, its page, its CSV and the command."""

import io
from dataclasses import fields

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotator.helpers.actions import add_output
from annotator.jobs.models import Job
from annotator.lab.forms import defaults, settings_from
from annotator.lab.models import Study
from annotator.management.commands import lab as command
from corpora import versions
from corpora.formats import read_gold
from taggers.lab.experiments import EXPERIMENTS
from taggers.lab.report import Plot, Report
from taggers.recipe import Recipe
from taggers.training import train
from tests.building import store, url, work
from tests.support import SAMPLE

*GOLD, OTHER = sorted(SAMPLE.glob("gold-*"))[:3]
# Settings of these names get these values, which suit a few thousand words and are quick.
SMALL = {"members": ["unigram-guessing"], "smallest": 600, "start": "unigram", "tag_column": "upos"}


def furnish(project, needs):
    project.recipe = Recipe(("unigram-guessing",)).changes()
    project.save()
    for number, path in enumerate([*GOLD, OTHER]):
        text = f"# meta::genre = kind{number % 2}\n{path.read_text()}"
        store(project, text, path.name, gold=path in GOLD)
    if needs == "helpers":
        add_output(project, "other", [SimpleUploadedFile(x.name, x.read_bytes()) for x in GOLD])
        work(Job.Kind.HELP)
    for count in (2, 4) if needs == "models" else ():
        gold = read_gold(GOLD[0])[:count]
        trained = train(gold, recipe=versions.recipe_of(project))
        versions.add(versions.new_version(project, trained, gold, []))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_works_from_a_page_and_from_the_command(
    name, project, manager, capsysbinary, monkeypatch
):
    experiment, address = EXPERIMENTS[name], url("experiment", project, name)
    furnish(project, experiment.needs)
    assert address in manager.get(url("laboratory", project)).text
    form = manager.get(address).text
    assert all(f'name="{x}"' in form for x, usual in defaults(experiment).items() if usual)

    small = {x.name: SMALL[x.name] for x in fields(experiment.settings) if x.name in SMALL}
    page = manager.post(address, defaults(experiment) | small).url
    work(Job.Kind.LAB)
    study = Study.objects.get()
    assert (study.job.state, study.job.error) == ("done", "")
    report, shown = Report.from_json(study.report), manager.get(page).text
    assert "NaN" not in study.report
    assert len({part.name for part in report.parts}) == len(report.parts) > 0
    for part in report.parts:
        assert f'id="{part.name}"' in shown
        if not isinstance(part, Plot):
            assert {len(row) for row in part.rows} <= {len(part.columns)}
            lines = b"".join(manager.get(page, {"csv": part.name}).streaming_content).splitlines()
            assert len(lines) == len(part.rows) + 1

    # The same run again would only cost time.
    given = []
    again = experiment._replace(run=lambda _, settings, __: given.append(settings) or report)
    monkeypatch.setitem(EXPERIMENTS, name, again)
    monkeypatch.setattr(command, "prepare_database", lambda: None)
    options = [
        f"--{x.replace('_', '-')}={v[0] if isinstance(v, list) else v}" for x, v in small.items()
    ]
    call_command("lab", name, "--project", project.name, *options, stderr=io.StringIO())
    printed = capsysbinary.readouterr().out.decode()
    assert all(part.title in printed for part in report.parts)
    assert given == [settings_from(experiment, study.choices)]
