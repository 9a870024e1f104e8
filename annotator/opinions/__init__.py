"""Blind judgements, for second opinions and audits, and their adjudication."""
