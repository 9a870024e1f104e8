import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("checks", "0001_initial"),
        ("corpora", "0006_quality"),
    ]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("form", models.TextField()),
                ("pattern", models.TextField()),
                ("description", models.TextField()),
                ("better", models.TextField()),
                ("corrected", models.PositiveIntegerField()),
                ("confident", models.PositiveIntegerField()),
                ("confirmed", models.PositiveIntegerField()),
                ("hits", models.PositiveIntegerField()),
                ("accepted", models.BooleanField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Status",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("check_id", models.CharField(max_length=30)),
                ("on", models.BooleanField(default=True)),
                ("ran", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("has_more", models.BooleanField(default=False)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="finding",
            name="one_finding_an_entry",
        ),
        migrations.AddField(
            model_name="entry",
            name="pattern",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="entry",
            name="problem",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="finding",
            name="check_id",
            field=models.CharField(default="", max_length=30),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="finding",
            name="key",
            field=models.TextField(default=""),
            preserve_default=False,
        ),
        # The next run raises the open ones again, with their messages.
        migrations.RunSQL(
            [
                "DELETE FROM checks_finding WHERE state = 'open'",
                "UPDATE checks_finding SET check_id = 'blacklist', \"key\" = CAST(entry_id AS TEXT)",
            ]
        ),
        migrations.RemoveField(
            model_name="finding",
            name="entry",
        ),
        migrations.AddField(
            model_name="finding",
            name="lemma",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="message",
            field=models.TextField(default=""),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="finding",
            name="offer_lemma",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="offer_tag",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="corpora.tag",
            ),
        ),
        migrations.AddField(
            model_name="finding",
            name="seen",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="finding",
            name="tag",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpora.tag",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                fields=["project", "check_id", "state", "key"], name="finding_counts"
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(
                fields=("token", "check_id", "key"), name="one_finding_a_key"
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="proposed_entries",
                to="corpora.project",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="tag",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpora.tag",
            ),
        ),
        migrations.AddField(
            model_name="status",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="check_statuses",
                to="corpora.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("form"), models.F("tag"), name="one_proposal"
            ),
        ),
        migrations.AddConstraint(
            model_name="status",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("check_id"), name="one_status_a_check"
            ),
        ),
    ]
