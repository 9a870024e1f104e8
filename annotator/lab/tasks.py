"""The job that runs an experiment."""

from collections.abc import Callable

from annotator.jobs.models import Job
from annotator.jobs.running import Run, Superseded
from annotator.lab.corpus import corpus_of
from annotator.lab.forms import settings_from
from annotator.lab.models import Study
from taggers.lab.experiments import EXPERIMENTS
from taggers.progress import within

_READING = 0.03


def run_experiment(run: Run) -> None:
    if (study := Study.objects.filter(job=run.job).first()) is None:
        raise Superseded
    experiment, reading = EXPERIMENTS[study.experiment], within(run.report, 0, _READING)
    corpus, study.data = corpus_of(run.project, reading, sentences=experiment.reads_sentences)
    settings, progress = settings_from(experiment, study.choices), within(run.report, _READING, 1)
    report = experiment.run(corpus._replace(light=study.light), settings, progress)
    study.summary, study.report = report.summary, report.as_json()
    with run.step(1):
        study.save()
        run.end()


HANDLERS: dict[str, Callable[[Run], None]] = {Job.Kind.LAB: run_experiment}
