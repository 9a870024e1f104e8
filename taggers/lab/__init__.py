"""Experiments on a corpus, each of which gives a report of tables and plots."""
