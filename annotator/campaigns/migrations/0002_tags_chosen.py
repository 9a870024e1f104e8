import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0001_quality"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="tags_chosen",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
