"""The tags of waiting files that the project lacks, and what is to be done with each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.http import QueryDict

from annotator.documents.waiting import Waiting
from corpora.duplicates import bytes_digest
from corpora.formats.base import clean
from corpora.incoming import LEFT_OUT, is_known
from corpora.models import Project
from corpora.tagset import Names, assignable, label

TAGS_NAMED = 8
ADD, USE, LEAVE = "add", "use", "leave"


@dataclass
class NewTag:
    value: str
    examples: list[str]
    # The status of the project's tag of this name, if it has one that is out of use.
    status: str
    words: int = 0
    action: str = ADD
    instead: str = ""
    error: str = ""

    @property
    def label(self) -> str:
        return label(self.value)

    @property
    def key(self) -> str:
        """Names its fields in a form, whichever files have come or gone by the time it is sent."""
        return bytes_digest(self.value.encode())[:16]


def lacking(project: Project, rows: Iterable[Waiting]) -> list[NewTag]:
    """The most frequent first."""
    names, found = Names(project.pk), dict[str, NewTag]()
    known = cache(partial(is_known, names))
    for row in rows:
        upload = row.upload
        for value, (words, examples) in row.preview.new_tags.items():
            if known(value, upload.gold) and value not in upload.tag_choices:
                continue
            if value not in found:
                old = names.same(value)
                found[value] = NewTag(value, examples, old.status if old else "")
            tag = found[value]
            tag.words += 0 if row.held_back else words
            if (chosen := upload.tag_choices.get(value)) is not None:
                tag.action, tag.instead = (
                    (LEAVE, "") if chosen == LEFT_OUT else (USE, label(chosen))
                )
    return sorted(found.values(), key=lambda tag: (-tag.words, tag.value))


def summary(project: Project, rows: Iterable[Waiting]) -> dict[str, Any] | None:
    if not (tags := lacking(project, rows)):
        return None
    fates = Counter("kept" if tag.status and tag.action == ADD else tag.action for tag in tags)
    return {"count": len(tags), "named": [tag.label for tag in tags[:TAGS_NAMED]], **fates}


def by_label(project: Project, lacking: Iterable[NewTag]) -> dict[str, str]:
    """What a tag can be replaced by: the project's tags, and those that come with the files."""
    coming = {tag.label: tag.value for tag in lacking if not tag.status}
    return coming | {tag.label: tag.value for tag in assignable(project)}


def sent_choices(
    data: QueryDict, tags: list[NewTag], known: Mapping[str, str]
) -> dict[str, str | None]:
    """As `waiting.choose_tags` takes them. The tags get what was sent, and any error in it."""
    choices: dict[str, str | None] = {}
    for tag in tags:
        if (action := data.get(f"action-{tag.key}")) is None:
            continue
        tag.action, tag.instead = action, " ".join(clean(data.get(f"tag-{tag.key}", "")).split())
        if action != USE:
            choices[tag.value] = LEFT_OUT if action == LEAVE else None
        elif tag.instead in known:
            choices[tag.value] = known[tag.instead]
        else:
            tag.error = "Choose a tag from the list."
    return choices
