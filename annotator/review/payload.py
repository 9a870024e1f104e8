"""What the review screen is sent: enough to decide any word of a sentence without asking again."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Count

from annotator.checks.blacklist import Blacklist
from annotator.checks.models import Entry, Finding
from annotator.review.queues import Item
from corpora import candidates
from corpora.models import Project, Sentence, Tag, Token
from corpora.tagset import in_words
from taggers.tags import field_parts

Json = dict[str, Any]
MAX_PRECEDENTS = 9


def tag_json(tag: Tag) -> Json:
    return {
        "id": tag.pk,
        "fields": [{"text": field, "parts": field_parts(field)} for field in tag.shown_fields],
        "words": in_words(tag),
        "proposed": tag.status != Tag.Status.ACCEPTED,
    }


def tags_json(tag_ids: Iterable[int | None]) -> list[Json]:
    return [tag_json(tag) for tag in Tag.objects.filter(pk__in=set(filter(None, tag_ids)))]


def state_json(token: Token) -> Json:
    """The part of a word that decisions change."""
    return {
        "tag": token.tag_id,
        "lemma": token.lemma,
        "checked": token.state != Token.State.MACHINE,
        "version": token.version,
    }


def _word(token: Token, blacklist: Blacklist) -> Json:
    return state_json(token) | {
        "id": token.pk,
        "form": token.form,
        "space": token.space_after,
        "doubt": token.doubt,
        "findings": [],
        "reasons": [],
        "candidates": [
            {"tag": tag, "lemma": lemma, "percent": percent}
            for tag, lemma, percent in candidates.unpack(token.candidates)
        ],
        "forbidden": [
            e.pk for e in blacklist.about(token.form) if e.level == Entry.Level.FORBIDDEN
        ],
    }


def _add_precedents(project: Project, words: list[Json]) -> None:
    """Gold words have no predictions. Offer how their forms are checked elsewhere instead."""
    by_form: dict[str, list[Json]] = {word["form"]: [] for word in words}
    alike = Token.objects.filter(sentence__document__project=project, form__in=by_form)
    checked = alike.exclude(state=Token.State.MACHINE).filter(tag__status=Tag.Status.ACCEPTED)
    for row in checked.values("form", "tag", "lemma").annotate(n=Count("pk")).order_by("-n"):
        by_form[row["form"]].append({"tag": row["tag"], "lemma": row["lemma"]})
    for word in words:
        word["candidates"] = by_form[word["form"]][:MAX_PRECEDENTS]


def _add_reasons(project: Project, words: list[Json]) -> None:
    """Each word's open findings and flags."""
    by_id = {word["id"]: word for word in words}
    findings = Finding.objects.filter(token__in=by_id, state=Finding.State.OPEN)
    for finding in findings.select_related("entry"):
        by_id[finding.token_id]["findings"].append(finding.pk)
        by_id[finding.token_id]["reasons"].append(finding.entry.message)
    for flag in project.flags.filter(token__in=by_id, open=True).select_related("person"):
        note = f": {flag.note}" if flag.note else "."
        by_id[flag.token_id]["reasons"].append(f"Flagged by {flag.person.username}{note}")


def _entry(entry: Entry, blacklist: Blacklist) -> Json:
    tag_ids = sorted(blacklist.tag_ids[entry.tag]) if entry.tag else None
    return {"id": entry.pk, "tags": tag_ids, "lemma": entry.lemma, "message": entry.message}


def items_json(project: Project, items: list[Item]) -> Json:
    sentence_ids, blacklist = {item.sentence_id for item in items}, Blacklist(project)
    words: dict[int, list[Json]] = defaultdict(list)
    for token in Token.objects.filter(sentence__in=sentence_ids).order_by("position"):
        words[token.sentence_id].append(_word(token, blacklist))
    every_word = [word for sentence in words.values() for word in sentence]
    entry_ids = {entry_id for word in every_word for entry_id in word["forbidden"]}
    asked = [item.token_id for item in items]
    _add_precedents(project, [w for w in every_word if w["id"] in asked and not w["candidates"]])
    _add_reasons(project, every_word)
    sentences = Sentence.objects.filter(pk__in=sentence_ids)
    return {
        "items": [
            {"queue": queue, "sentence": sentence, "token": token}
            for queue, sentence, token in items
        ],
        "sentences": [
            {"id": pk, "document": document, "model": model, "words": words[pk]}
            for pk, document, model in sentences.values_list(
                "pk", "document__name", "chunk__model__number"
            )
        ],
        "tags": tags_json(
            option["tag"] for word in every_word for option in [word, *word["candidates"]]
        ),
        "entries": [
            _entry(entry, blacklist) for entry in blacklist.entries if entry.pk in entry_ids
        ],
        "lemmas": project.model is None or project.model.has_lemmas,
    }
