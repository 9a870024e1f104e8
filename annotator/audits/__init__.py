"""Audits, and the releases that they vouch for."""
