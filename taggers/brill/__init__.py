"""Transformation-based learning: rules that change a tag in a context."""
