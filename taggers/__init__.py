"""Tagging algorithms on arrays: no Django, no database."""
