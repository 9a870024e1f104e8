from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="multiword",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="token",
            name="multiword_length",
            field=models.PositiveSmallIntegerField(db_default=0),
        ),
    ]
