"""Describing and changing a project's tags."""
