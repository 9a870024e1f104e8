"""The demo project. It is uploaded like any other, and the workers do the rest."""

from pathlib import Path

from django.core.files.base import ContentFile
from django.db import transaction

from annotator.accounts.actions import DEMO_USERNAME, invite
from annotator.accounts.models import User
from annotator.checks.models import Entry
from annotator.documents.actions import upload_file
from annotator.projects.actions import start_project
from corpora.formats import read_gold
from corpora.glossary import describe
from corpora.models import Project
from taggers.tags import fields

NAME = "Demo (model-labelled sample)"
SAMPLE = Path(__file__).parent / "sample"
BLACKLIST = [
    {"form": "that", "tag": "SCONJ", "level": Entry.Level.SUSPECT, "note": "Is it a pronoun?"},
    {"form": "the", "tag": "NOUN", "level": Entry.Level.FORBIDDEN},
]
# What the sample's Penn Treebank tags add to the part of speech.
PENN_FORMS = {
    **dict.fromkeys(["NN", "NNP"], "singular"),
    **dict.fromkeys(["NNS", "NNPS"], "plural"),
    **dict.fromkeys(["JJR", "RBR"], "comparative"),
    **dict.fromkeys(["JJS", "RBS"], "superlative"),
    **dict.fromkeys(["WDT", "WP", "WRB"], "relative or interrogative"),
    **dict.fromkeys(["POS", "PRP$"], "possessive"),
    "EX": "existential",
    "MD": "modal",
    "PDT": "before another determiner",
    "PRP": "personal",
    "RP": "particle of a verb",
    "TO": "infinitive marker",
    "VB": "base form",
    "VBD": "past tense",
    "VBG": "-ing form",
    "VBN": "past participle",
    "VBP": "present tense",
    "VBZ": "present tense, 3rd person singular",
}


def demo_project() -> Project | None:
    projects = Project.objects.filter(memberships__user__username=DEMO_USERNAME)
    return projects.order_by("pk").first()


def _describe_tags(project: Project) -> None:
    values = {
        tag for path in SAMPLE.glob("gold-*") for s in read_gold(path) for tag in s.tags if tag
    }
    for value in sorted(values):
        words = [describe(value), PENN_FORMS.get(fields(value)[1])]
        project.tags.create(value=value, description=", ".join(filter(None, words)))


@transaction.atomic
def prepare_demo() -> None:
    """Create the demo's account and project, unless an earlier start has."""
    user = User.objects.named(DEMO_USERNAME) or invite(User(username=DEMO_USERNAME), None)
    User.objects.filter(pk=user.pk).update(is_admin=True, is_active=True)
    if demo_project() or Project.objects.filter(name=NAME).exists():
        return
    # Few enough decisions for a visitor to see spot checks and a retrain.
    project = start_project(
        Project(name=NAME, retrain_decisions=50, reviews_per_spot_check=5), user
    )
    for path in sorted(SAMPLE.glob("*-*.*")):
        kind, _, name = path.name.partition("-")
        upload_file(project, name, ContentFile(path.read_bytes()), gold=kind == "gold")
    _describe_tags(project)
    for entry in BLACKLIST:
        project.blacklist.create(**entry)


def close_demo() -> None:
    """Without --demo the demo's account is shut. Its projects stay, for the admin to see."""
    User.objects.filter(username=DEMO_USERNAME).update(is_active=False)
