"""The experiments that the laboratory offers."""

from taggers.lab.comparison import COMPARISON
from taggers.lab.evaluation import EVALUATION
from taggers.lab.experiment import Experiment
from taggers.lab.statistics import STATISTICS

_EXPERIMENTS: list[Experiment] = [
    STATISTICS,
    EVALUATION,
    COMPARISON,
]
EXPERIMENTS = {experiment.name: experiment for experiment in _EXPERIMENTS}
