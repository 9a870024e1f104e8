"""Hiding from a page what its words hold, where they are to be judged blind."""

from itertools import compress

from annotator.opinions.judging import differences
from annotator.opinions.models import Judgement, Question
from annotator.review.desk import Item
from annotator.review.payload import Json, options_json, tags_in, tags_json
from annotator.review.seats import Seat
from corpora import candidates, precedents, tagset
from corpora.decisions import successors_of
from corpora.models import Project, Tag
from corpora.precedents import Analysis
from corpora.tally import MEASURES
from taggers.tags import parts

# Every option has to be read, as the likeliest is not in front.
MOST_OPTIONS = 6
# A single one would be the stored analysis.
FEWEST_OPTIONS = 2
_UNKNOWN = {"tag": None, "lemma": "", "checked": False, "version": 0, "candidates": ""}


def _nearest_tag(project: Project, tag_id: int) -> list[int]:
    own = set(parts(Tag.objects.get(pk=tag_id).value))
    others = [tag for tag in tagset.assignable(project) if tag.pk != tag_id]
    return [tag.pk for tag in sorted(others, key=lambda t: len(own ^ set(parts(t.value))))[:1]]


def _options(project: Project, word: Json) -> list[Analysis]:
    """They never depend on what a person has made of this token."""
    found = [option[:2] for option in candidates.unpack(word["candidates"])]
    form, itself = word["form"], [word["id"]]
    if len(found) < FEWEST_OPTIONS:
        found += precedents.suggestions(project, [form], itself)[form]
    else:  # Where the tagger is sure and wrong, its own candidates often lack the right one.
        found += precedents.analyses_of(project, form, itself)
    found = list(dict.fromkeys(found))[:MOST_OPTIONS]
    if len(found) == 1:
        found += [(tag_id, found[0][1]) for tag_id in _nearest_tag(project, found[0][0])]
    return found


def _alphabetical(analyses: list[Analysis]) -> list[Analysis]:
    today = successors_of({tag_id for tag_id, _ in analyses})
    analyses = [(today.get(tag_id, tag_id), lemma) for tag_id, lemma in analyses]
    tags = Tag.objects.in_bulk({tag_id for tag_id, _ in analyses})
    return sorted(set(analyses), key=lambda analysis: (tags[analysis[0]].value, analysis[1]))


def _disagreement(question: Question, answer: Judgement) -> str:
    if answer.tag_id is None:
        return f"{answer.person} could not tell{f': {answer.note}' if answer.note else '.'}"
    if question.tag_id is None:
        return "The first analysis is for a word that had none."
    if not (differing := list(compress(("tag", "lemma"), differences(question, answer)))):
        return "The two tags in dispute have been merged since."
    return f"The first two analyses disagree on the {' and the '.join(differing)}."


def _asked(question: Question, word: Json) -> Json:
    options, answer = _options(question.project, word), question.answer
    if answer is None:
        return {"question": question.pk, "suggestions": options_json(_alphabetical(options))}
    sides = [(side.tag_id, side.lemma) for side in (question, answer) if side.tag_id]
    # An analysis that nobody has contradicted is offered too, but does not stand out.
    options = _alphabetical([*options, *sides])
    views = _alphabetical(sides) if answer.tag_id else []
    disputed = [option | {"remark": "disputed", "disputed": True} for option in options_json(views)]
    offered = disputed + options_json(option for option in options if option not in views)
    reasons = [_disagreement(question, answer)]
    return {"question": question.pk, "suggestions": offered, "reasons": reasons}


def masked(seat: Seat, items: list[Item], text: Json) -> Json:
    """In a blind queue no word keeps its analysis, and in adjudication no disputed one."""
    ids = [item.question_id for item in items if item.question_id]
    if not ids:
        return text
    rows = seat.project.questions.filter(pk__in=ids).select_related("answer__person")
    questions, every_word = {question.token_id: question for question in rows}, []
    for sentence in text["sentences"]:
        for place, word in enumerate(sentence["words"]):
            question = questions.get(word["id"])
            if question or seat.is_blind:
                bare = {name: word[name] for name in ("id", "form", "space")} | _UNKNOWN
                bare["doubts"] = [0] * len(MEASURES)
                sentence["words"][place] = bare | (_asked(question, word) if question else {})
        every_word += sentence["words"]
    entries = [] if seat.is_blind else text["entries"]
    return text | {"tags": tags_json(tags_in(every_word)), "entries": entries}
