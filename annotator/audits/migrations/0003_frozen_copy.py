from typing import Any

from django.db import migrations, models
from django.db.models.functions import Concat

import corpora.models


def name_frozen_copies(apps: Any, schema_editor: Any) -> None:
    """Each lay beside its archive, which was named before it existed."""
    audits = apps.get_model("audits", "Audit").objects.exclude(archive="")
    beside = Concat("archive", models.Value(".frozen"), output_field=models.CharField())
    audits.filter(applied=False).exclude(frozen=None).update(frozen_copy=beside)
    audits.exclude(stage="released").update(archive="")


class Migration(migrations.Migration):
    dependencies = [("audits", "0002_releases")]

    operations = [
        migrations.AddField(
            model_name="audit",
            name="frozen_copy",
            field=models.FileField(blank=True, db_default="", upload_to=corpora.models.unique_path),
        ),
        migrations.RunPython(name_frozen_copies, migrations.RunPython.noop),
    ]
