"""Helper taggers, whose tags in any tagset a model reads."""
