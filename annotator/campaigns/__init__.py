"""Selective editing: where the errors are, and campaigns against them."""
