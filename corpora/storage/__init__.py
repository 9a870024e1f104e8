"""Where files are kept: on disk beside SQLite, and inside PostgreSQL."""
