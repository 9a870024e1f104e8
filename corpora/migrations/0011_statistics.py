from typing import Any

from django.db import migrations


def declare(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL's own count of sentences does not grow with the table between two analyses.

    It then takes them to be ever longer, and reads all tokens to find those of a few.
    """
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "ALTER TABLE corpora_token ALTER sentence_id SET (n_distinct = -0.06)"
        )
        schema_editor.execute("ANALYZE corpora_token")


class Migration(migrations.Migration):
    dependencies = [("corpora", "0010_unchecked_references")]

    operations = [migrations.RunPython(declare, migrations.RunPython.noop)]
