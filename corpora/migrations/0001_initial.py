import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import corpora.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("packed_tally", models.BinaryField(default=bytes)),
                ("name", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("file", models.FileField(upload_to=corpora.models.unique_path)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("first", "First model"),
                            ("verified", "Not worse on spot checks"),
                            ("unverified", "Unverified: too few spot checks"),
                            ("worse", "Not promoted: worse on spot checks"),
                            ("vetoed", "Not promoted: far worse on held-out gold"),
                        ],
                        max_length=10,
                    ),
                ),
                ("has_lemmas", models.BooleanField()),
                ("gold_words", models.PositiveIntegerField()),
                ("decided_words", models.PositiveIntegerField()),
                ("calibration_words", models.PositiveIntegerField()),
                ("scores", models.JSONField(null=True)),
                ("held_out", models.JSONField(default=dict)),
                ("spot_checks", models.PositiveIntegerField(default=0)),
                ("spot_check_accuracy", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("tag_columns", models.JSONField(default=corpora.models.all_tag_columns)),
                (
                    "rule",
                    models.CharField(
                        choices=[
                            ("target", "Target accuracy"),
                            ("fixed", "Fixed threshold"),
                            ("two_tags", "Two-tag rule"),
                        ],
                        default="target",
                        max_length=10,
                    ),
                ),
                (
                    "counts",
                    models.CharField(
                        choices=[
                            ("both", "Tags and lemmas"),
                            ("tags", "Tags only"),
                            ("lemmas", "Lemmas only"),
                        ],
                        default="both",
                        max_length=10,
                    ),
                ),
                ("target", models.FloatField(default=0.99)),
                ("fixed_threshold", models.FloatField(default=0.1)),
                ("two_tags_threshold", models.FloatField(default=0.06)),
                (
                    "reviews_per_spot_check",
                    models.PositiveIntegerField(
                        default=10, validators=[django.core.validators.MaxValueValidator(1000)]
                    ),
                ),
                (
                    "retrain_hours",
                    models.PositiveIntegerField(
                        default=24, validators=[django.core.validators.MaxValueValidator(8760)]
                    ),
                ),
                (
                    "retrain_decisions",
                    models.PositiveIntegerField(
                        default=200, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "check_hours",
                    models.PositiveIntegerField(
                        default=6, validators=[django.core.validators.MaxValueValidator(8760)]
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="corpora.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="corpora.document",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="corpora.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Totals",
            fields=[
                ("packed_tally", models.BinaryField(default=bytes)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="corpora.project",
                    ),
                ),
                ("writes", models.BigIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="modelversion",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="corpora.project",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="documents",
                to="corpora.project",
            ),
        ),
        migrations.CreateModel(
            name="Sentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("starts_paragraph", models.BooleanField()),
                (
                    "chunk",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="corpora.chunk",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="corpora.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.TextField()),
                ("description", models.CharField(blank=True, max_length=300)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("accepted", "Accepted"),
                            ("proposed", "Proposed"),
                            ("rejected", "Rejected"),
                            ("importing", "Importing"),
                        ],
                        default="accepted",
                        max_length=10,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tags",
                        to="corpora.project",
                    ),
                ),
                (
                    "proposed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("locator", models.PositiveIntegerField()),
                ("form", models.TextField()),
                ("space_after", models.BooleanField()),
                ("lemma", models.TextField(blank=True)),
                (
                    "state",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Machine"), (1, "Gold"), (2, "Decided")]
                    ),
                ),
                ("version", models.PositiveIntegerField(db_default=0)),
                ("withheld", models.BooleanField(db_default=False)),
                ("doubt", models.PositiveSmallIntegerField(db_default=0)),
                ("tag_doubt", models.PositiveSmallIntegerField(db_default=0)),
                ("lemma_doubt", models.PositiveSmallIntegerField(db_default=0)),
                ("rival", models.PositiveSmallIntegerField(db_default=0)),
                ("candidates", models.TextField(blank=True, db_default="")),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="corpora.project",
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="corpora.sentence",
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="corpora.tag",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "how",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("corrected", "Corrected"),
                            ("undone", "Undone"),
                        ],
                        max_length=12,
                    ),
                ),
                ("queue", models.CharField(max_length=12)),
                ("client_id", models.UUIDField(unique=True)),
                ("tab", models.UUIDField()),
                ("token_version", models.PositiveIntegerField()),
                ("lemma_before", models.TextField(blank=True)),
                (
                    "state_before",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Machine"), (1, "Gold"), (2, "Decided")]
                    ),
                ),
                ("lemma", models.TextField(blank=True)),
                ("model_number", models.PositiveIntegerField(null=True)),
                ("doubt", models.PositiveSmallIntegerField(default=0)),
                ("milliseconds", models.PositiveIntegerField(default=0)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undone_by",
                        to="corpora.decision",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="corpora.project",
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="corpora.tag",
                    ),
                ),
                (
                    "tag_before",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="corpora.tag",
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="corpora.token",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("file", models.FileField(upload_to=corpora.models.unique_path)),
                ("gold", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("importing", "Importing"),
                            ("ready", "Ready"),
                            ("discarded", "Discarded"),
                        ],
                        default="importing",
                        max_length=10,
                    ),
                ),
                ("format", models.CharField(blank=True, max_length=20)),
                ("encoding", models.CharField(blank=True, max_length=20)),
                ("words", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="corpora.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="documents",
                to="corpora.upload",
            ),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("number"), name="one_version_a_number"
            ),
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(fields=["document", "position"], name="sentence_order"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("value"), name="one_row_a_tag"
            ),
        ),
        migrations.AddIndex(
            model_name="token",
            index=models.Index(
                condition=models.Q(("state", 0)),
                fields=["project", "state", "doubt"],
                name="token_doubt",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["project", "created"], name="decision_time"),
        ),
    ]
