"""Transformation-based learning, with the rules in words."""

from dataclasses import dataclass

from taggers.brill.corrections import Correction, find_corrections
from taggers.crossing import cross_validate
from taggers.lab.corpus import Corpus, sentences_of
from taggers.lab.experiment import Experiment, Setting, setting
from taggers.lab.report import Report, Table
from taggers.model_file import ModelError
from taggers.progress import Progress, within
from taggers.recipe import Recipe
from taggers.sentence import Sentence

_STARTS = {"model": "The CRF’s tags", "unigram": "Each word’s commonest tag"}
_TAGGERS = {"model": "crf", "unigram": "unigram"}


@dataclass(frozen=True)
class Settings:
    start: str = setting(
        "model",
        Setting(
            "Mend",
            "Rules that mend the commonest tag describe the grammar, as Brill’s tagger learns it. "
            "Only those that mend the CRF’s tags are of use as correction rules.",
            _STARTS,
        ),
    )


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    sentences = sentences_of(corpus.checked)
    analyses = cross_validate(
        sentences,
        word_list=corpus.word_list,
        recipe=Recipe((_TAGGERS[settings.start],)),
        progress=within(progress, 0, 0.8),
    )
    # On words that were picked for being hard, a rule would seem to break too little.
    picked = [document.picked for document in corpus.checked for _ in document.sentences]
    checked, said = [], []
    for number, words in sorted(analyses.items()):
        if not picked[number]:
            tags, lemmas = [word[0].tag for word in words], [word[0].lemma for word in words]
            checked.append(sentences[number])
            said.append(Sentence(sentences[number].forms, tags, lemmas))
    if not checked:
        raise ModelError("There is too little text that is checked throughout to learn rules from.")
    return _report(find_corrections(checked, said, within(progress, 0.8, 1)))


def _report(found: list[Correction]) -> Report:
    if not found:
        return Report("No rule was learned: too few errors recur in one context.", [])
    rows = [(x.wording, *x.record, *x.unseen_record, "Yes" if x.holds else "No") for x in found]
    table = Table(
        "rules",
        "Learned rules",
        {
            "Rule": "text",
            "Fixes": "number",
            "Breaks": "number",
            "Fixes where not learned": "number",
            "Breaks where not learned": "number",
            "Holds": "text",
        },
        rows,
        "Each rule is counted alone, on tags from a tagger that had not learned the sentence. "
        "A rule that does not hold may only fit this sample.",
    )
    holding = [each for each in found if each.holds]
    summary = f"Rules learned: {len(found):,}. Of these, {len(holding):,} also held on words that "
    summary += "they were not learned from."
    if holding:
        summary += f" The best: {holding[0].wording}"
    return Report(summary, [table])


RULES = Experiment(
    "rules",
    "Learn rules from errors",
    "Finds the errors that recur in one context, and lists rules that mend them, in words.",
    Settings,
    run,
)
