"""The blacklist and its findings."""
