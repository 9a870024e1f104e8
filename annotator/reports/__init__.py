"""Complaints from downstream tools."""
