"""The stored corpus. docs/architecture.md explains how the pieces fit."""

from corpora.models.acts import Batch, Decision, Edit, EditedToken, Note
from corpora.models.projects import LexiconEntry, Project, Tag, Totals, all_tag_columns, unique_path
from corpora.models.tagging import Helper, HelperFile, ModelVersion
from corpora.models.text import Chunk, Document, Intake, Sentence, Token, Upload, new_revision

__all__ = [
    "Batch",
    "Chunk",
    "Decision",
    "Document",
    "Edit",
    "EditedToken",
    "Helper",
    "HelperFile",
    "Intake",
    "LexiconEntry",
    "ModelVersion",
    "Note",
    "Project",
    "Sentence",
    "Tag",
    "Token",
    "Totals",
    "Upload",
    "all_tag_columns",
    "new_revision",
    "unique_path",
]
