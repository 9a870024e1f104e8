"""For the commands that need a database. The others start sooner without these imports."""

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator import home
from corpora.formats.base import clean
from corpora.models import Project


def prepare_database() -> None:
    """Create the data folder, and bring the database up to date."""
    with home.lock("migrate"):
        home.SPOOL.mkdir(exist_ok=True)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


def project_called(name: str) -> Project:
    if project := Project.objects.filter(name=clean(name)).first():
        return project
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
    raise CommandError(f"no project is called {name!r}; there are: {names or 'none'}")
