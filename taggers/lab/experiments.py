"""The experiments that the laboratory offers."""

from taggers.lab.combinations import COMBINATION
from taggers.lab.comparison import COMPARISON
from taggers.lab.curves import CURVES
from taggers.lab.evaluation import EVALUATION
from taggers.lab.experiment import Experiment
from taggers.lab.outputs import OUTPUTS
from taggers.lab.reduction import REDUCTION
from taggers.lab.rules import RULES
from taggers.lab.self_training import SELF_TRAINING
from taggers.lab.statistics import STATISTICS

_EXPERIMENTS: list[Experiment] = [
    STATISTICS,
    EVALUATION,
    COMPARISON,
    COMBINATION,
    SELF_TRAINING,
    CURVES,
    OUTPUTS,
    REDUCTION,
    RULES,
]
EXPERIMENTS = {experiment.name: experiment for experiment in _EXPERIMENTS}
