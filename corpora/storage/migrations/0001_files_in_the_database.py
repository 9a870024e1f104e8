from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import migrations, models


def take_files_from_disk(apps: Any, schema_editor: Any) -> None:
    """Copy the files that an install on PostgreSQL has kept in its data folder until now."""
    if schema_editor.connection.vendor != "postgresql":
        return
    # Stored as it comes, which is several times as fast as PostgreSQL's own compression.
    schema_editor.execute("ALTER TABLE storage_piece ALTER data SET STORAGE EXTERNAL")
    if not apps.get_model("corpora", "Project").objects.exists():
        return
    root = Path(settings.MEDIA_ROOT)
    uploads = apps.get_model("corpora", "Upload").objects.filter(state="ready")
    for name in uploads.values_list("file", flat=True):
        if not (root / name).exists():
            raise CommandError(f"{root / name} is missing: migrate where the data folder is")
    for path in filter(Path.is_file, root.rglob("*")):
        with path.open("rb") as file:
            default_storage.save(path.relative_to(root).as_posix(), File(file))


class Migration(migrations.Migration):
    initial = True
    dependencies = [("corpora", "0008_helpers")]
    operations = [
        migrations.CreateModel(
            name="Piece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("number", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.AddConstraint(
            "Piece",
            models.UniqueConstraint(fields=("name", "number"), name="one_piece_a_number"),
        ),
        migrations.RunPython(take_files_from_disk, migrations.RunPython.noop),
    ]
