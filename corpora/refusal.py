"""How any act says no."""


class Refused(Exception):
    """Nothing was changed. The message says why."""
