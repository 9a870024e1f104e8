"""The checks, in the order in which they run and are listed."""

from annotator.checks.base import Check
from annotator.checks.blacklist import Blacklisted
from annotator.checks.consistency import Inconsistent
from annotator.checks.disputed import Disputed
from annotator.reports.complaints import Reported
from annotator.reports.relations import Improbable
from annotator.rules.checks import ClosedClasses, Numerals

CHECKS: list[Check] = [
    Blacklisted(),
    ClosedClasses(),
    Numerals(),
    Inconsistent(),
    Disputed(),
    Reported(),
    Improbable(),
]
