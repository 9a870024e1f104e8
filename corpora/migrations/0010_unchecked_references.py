from typing import Any

import django.db.models.deletion
from django.db import migrations, models


class AlterOnPostgres(migrations.AlterField):
    """SQLite checks references cheaply, and would have to copy all tokens to stop doing so."""

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        if schema_editor.connection.vendor != "sqlite":
            super().database_forwards(app_label, schema_editor, from_state, to_state)


def _unchecked(name: str, on_delete: Any, related_name: str, **options: Any) -> AlterOnPostgres:
    field: Any = models.ForeignKey(
        f"corpora.{name}", on_delete, related_name=related_name, db_constraint=False, **options
    )
    return AlterOnPostgres(model_name="token", name=name, field=field)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0009_intake")]

    operations = [
        _unchecked("project", django.db.models.deletion.CASCADE, "tokens", db_index=False),
        _unchecked("sentence", django.db.models.deletion.CASCADE, "tokens"),
        _unchecked("tag", django.db.models.deletion.RESTRICT, "+", db_index=False, null=True),
    ]
