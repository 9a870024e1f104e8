"""The checks, in the order in which they run and are listed."""

from annotator.checks.base import Check
from annotator.checks.blacklist import Blacklisted

CHECKS: list[Check] = [
    Blacklisted(),
]
