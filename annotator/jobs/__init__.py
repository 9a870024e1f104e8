"""Background work. A row is the truth; a Celery message only wakes a worker."""
