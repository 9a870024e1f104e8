"""Uploading, importing, pre-tagging and exporting."""
