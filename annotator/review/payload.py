"""What a page is sent: enough to decide any word of a sentence without asking again."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from annotator.checks.blacklist import Forbidden
from annotator.checks.models import Entry, Finding
from annotator.review.desk import Item
from annotator.review.models import Flag
from annotator.review.outlook import ENOUGH_SPOT_CHECKS, Outlook
from annotator.rules.notes import notes as rule_notes
from corpora import candidates, precedents
from corpora.database import listed
from corpora.editing import CHANGED
from corpora.models import Note, Project, Sentence, Tag, Token
from corpora.tagset import IN_USE, in_words
from corpora.tally import MEASURES
from taggers.tags import field_parts

Json = dict[str, Any]
_COLUMNS = (
    *("id", "sentence_id", "form", "space_after", "tag_id", "lemma", "state", "version"),
    *("candidates", *MEASURES),
)


def tag_json(tag: Tag) -> Json:
    return {
        "id": tag.pk,
        "fields": [{"text": field, "parts": field_parts(field)} for field in tag.shown_fields],
        "words": in_words(tag),
        "guideline": tag.guideline,
        "remark": "" if tag.status == Tag.Status.ACCEPTED else f"{tag.status} tag",
    }


def tags_json(tag_ids: Iterable[int | None]) -> list[Json]:
    return [tag_json(tag) for tag in Tag.objects.filter(pk__in=set(filter(None, tag_ids)))]


def state_json(token: Any) -> Json:
    """The part of a word that decisions change."""
    return {
        "tag": token.tag_id,
        "lemma": token.lemma,
        "checked": token.state != Token.State.MACHINE,
        "version": token.version,
    }


def present_json(token_id: int) -> Json:
    """A merge or a newer model can leave the word with a tag that the page has never had."""
    tokens = Token.everything.select_related("tag").only("tag", "lemma", "state", "version")
    token = tokens.get(pk=token_id)
    return {"word": state_json(token), "tags": [tag_json(token.tag)] if token.tag else []}


def conflict_json(token_id: int) -> Json:
    """Why a decision on the token was not stored."""
    token = Token.objects.filter(pk=token_id).first()
    if token is None:
        return {"error": CHANGED}
    by = token.decisions.latest("token_version").person.username
    return {"by": by} | present_json(token_id)


def _word(token: Any, blacklist: Forbidden) -> Json:
    """A page has thousands, so what few words have is added only where it applies."""
    word = state_json(token)
    word["id"], word["form"], word["space"] = token.id, token.form, token.space_after
    word["doubts"] = token[-len(MEASURES) :]
    word["candidates"] = token.candidates  # As stored; static/desk/store.js unpacks them.
    if forbidden := [entry.pk for entry in blacklist.about(token.form)]:
        word["forbidden"] = forbidden
    return word


def _is_scored(word: Json) -> bool:
    """Another tagger's single score comes with no alternatives to choose from."""
    return bool(word["doubts"][0]) and "\n" in word["candidates"]


def options_json(analyses: Iterable[precedents.Analysis]) -> list[Json]:
    return [{"tag": tag, "lemma": lemma, "percent": None} for tag, lemma in analyses]


def _add_suggestions(project: Project, words: list[Json]) -> None:
    """No model has scored these words, so offer what is known of their forms."""
    found = precedents.suggestions(project, {word["form"] for word in words})
    for word in words:
        word.setdefault("suggestions", []).extend(options_json(found[word["form"]]))


def _add_reasons(words: list[Json]) -> None:
    """Each word's open findings with their offers, its flags, and whether it has a note."""
    by_id = {word["id"]: word for word in words}
    ids = listed(by_id)
    for note in Note.objects.filter(token__in=ids, removed=False):
        by_id[note.token_id]["noted"] = True
    findings = Finding.objects.filter(token__in=ids, state=Finding.State.OPEN)
    for finding in findings.select_related("offer_tag").order_by("pk"):
        word = by_id[finding.token_id]
        word.setdefault("findings", []).append(finding.pk)
        word.setdefault("reasons", []).append(finding.message)
        if (tag := finding.offer_tag) and tag.status in IN_USE:
            word.setdefault("suggestions", []).extend(options_json([(tag.pk, finding.offer_lemma)]))
    for token_id, overruled in rule_notes(by_id).items():
        by_id[token_id].setdefault("reasons", []).append(overruled)
    for flag in Flag.objects.filter(token__in=ids, open=True).select_related("person"):
        question = f": {flag.note}" if flag.note else "."
        reason = f"Flagged by {flag.person.username}{question}"
        by_id[flag.token_id].setdefault("reasons", []).append(reason)


def _entry(entry: Entry, blacklist: Forbidden) -> Json:
    tag_ids = sorted(blacklist.tag_ids[entry.tag]) if entry.tag else None
    return {"id": entry.pk, "tags": tag_ids, "lemma": entry.lemma, "message": entry.message}


def tags_in(words: list[Json]) -> set[int | None]:
    named = {option["tag"] for word in words for option in [word, *word.get("suggestions", ())]}
    return named | candidates.tags_in(word["candidates"] for word in words)


def _has_lemmas(project: Project) -> bool:
    return project.model.has_lemmas if project.model else project.counts != Project.Counts.TAGS


def sentences_json(project: Project, ids: Iterable[int], asked: Collection[int] = ()) -> Json:
    """`asked` are the tokens that must come with suggestions. Others get theirs when shown."""
    sentences = Sentence.objects.filter(pk__in=set(ids)).order_by("document", "position")
    rows = list(sentences.values_list("pk", "document__name", "chunk__model__number"))
    blacklist, words = Forbidden(project), defaultdict(list)
    tokens = Token.objects.filter(sentence__in=[row[0] for row in rows])
    for token in tokens.order_by("position").values_list(*_COLUMNS, named=True):
        words[token.sentence_id].append(_word(token, blacklist))
    every_word = [word for sentence in words.values() for word in sentence]
    entry_ids = {entry_id for word in every_word for entry_id in word.get("forbidden", ())}
    _add_reasons(every_word)
    # The page asks for no more suggestions once a word has some.
    wanting = [word for word in every_word if word["id"] in asked or "suggestions" in word]
    _add_suggestions(project, [word for word in wanting if not _is_scored(word)])
    return {
        "sentences": [
            {"id": pk, "document": document, "model": model, "words": words[pk]}
            for pk, document, model in rows
        ],
        "tags": tags_json(tags_in(every_word)),
        "entries": [
            _entry(entry, blacklist) for entry in blacklist.entries if entry.pk in entry_ids
        ],
        "lemmas": _has_lemmas(project),
    }


def threshold_json(project: Project, outlook: Outlook) -> Json:
    threshold: Json = {"measure": outlook.measure, "value": outlook.threshold}
    if project.rule == Project.Rule.TARGET and not outlook.estimated:
        threshold["awaits"] = {"checks": ENOUGH_SPOT_CHECKS, "done": outlook.spot_checks}
    return {"threshold": threshold}


def items_json(project: Project, items: list[Item]) -> Json:
    text = sentences_json(project, (i.sentence_id for i in items), {i.token_id for i in items})
    return text | {"items": [{"queue": item.queue, "token": item.token_id} for item in items]}
