"""Checks, their findings, and the blacklist."""
