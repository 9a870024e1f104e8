"""Backups: one file with the database and the stored files, on request and on a schedule."""
