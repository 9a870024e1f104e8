"""Helper taggers, whose tags in any tagset the model reads."""
