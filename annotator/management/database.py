"""For the commands that need a database. The others start sooner without these imports."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator import home


def prepare_database() -> None:
    """Create the data folder, and bring the database up to date."""
    with home.lock("migrate"):
        home.SPOOL.mkdir(exist_ok=True)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
