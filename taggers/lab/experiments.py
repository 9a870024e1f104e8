"""The experiments that the laboratory offers."""

from taggers.lab.experiment import Experiment

_EXPERIMENTS: list[Experiment] = []
EXPERIMENTS = {experiment.name: experiment for experiment in _EXPERIMENTS}
