"""A pruned first-order conditional random field."""
