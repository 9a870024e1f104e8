"""Correcting outside the queues: by word, by document and in search results."""
