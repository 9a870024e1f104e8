"""A data statement in words, for its page and for the archive's README."""

import re
from collections.abc import Iterator
from typing import Any

from annotator.audits.figures import KINDS
from annotator.opinions.agreement import CAVEAT
from annotator.templatetags.display import share
from corpora.models import Project

Json = dict[str, Any]
Lines = Iterator[str]
MOST_NAMED = 40
_MARKUP = re.compile(r"[\\`*\[\]<>&~]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]")


def rate(values: Json) -> str:
    found = f"{values['wrong']:,} of {values['judged']:,}"
    if values["low"] == values["high"]:
        return f"{share(values['rate'])} ({found})"
    interval = f"{share(values['low'])} to {share(values['high'])}"
    return f"{share(values['rate'])} (95% interval {interval}; {found})"


def _error_rates(statement: Json) -> Lines:
    states = statement["error_rates"]
    for kind, label in KINDS.items():
        values = states["all"][kind]
        yield f"{label} wrong: {rate(values) if values else 'not measured'}"
    for state, rates in states.items():
        if state != "all" and len(states) > 2:
            found = rate(rates["either"]) if rates["either"] else "none was drawn"
            yield f"Among {state} words: {found}"


def _corpus(statement: Json) -> Lines:
    words, files = statement["words"], statement["files"]
    yield f"Frozen on {statement['frozen'].replace('T', ' at ')}"
    yield f"Words: {words['all']:,}. Documents: {files['documents']:,}. Files: {files['count']:,}."
    yield f"Gold, that is imported as checked: {words['gold']:,}"
    yield f"Decided by a person: {words['decided']:,}"
    yield f"Unchecked: {words['unchecked']:,}"
    if count := words["unchecked_from_another_tagger"]:
        yield f"Unchecked, as another tagger left them: {count:,}"
    if count := words["unchecked_without_score"]:
        yield f"Unchecked, and untagged or without a score: {count:,}"
    columns = ", ".join(files["tag_columns"]) or "none"
    yield f"Format: {files['format'] or 'as uploaded'}. Tags: {columns}."
    if files["left_out"]:
        yield f"The format leaves out: {'; '.join(files['left_out'])}"


def _tagging(statement: Json) -> Lines:
    for model in statement["models"]:
        encoder = f" with the encoder {model['encoder']}" if model["encoder"] else ""
        recipe = f" Its recipe was {model['recipe']}." if "recipe" in model else ""
        yield (
            f"Model {model['number']} tagged {model['share_of_text']:.0%} of the text. It was "
            f"trained on {model['trained'][:10]}{encoder}, on {model['gold_words']:,} gold and "
            f"{model['decided_words']:,} decided words.{recipe}"
        )
    if not statement["models"]:
        yield "No model of this project tagged the text."
    threshold = statement["threshold"]
    target = f" {threshold['target'] * 100:g}%" if threshold["target"] else ""
    yield (
        f"Threshold for review: {threshold['value']:g} ({Project.Rule(threshold['rule']).label}"
        f"{target}; {Project.Counts(threshold['counts']).label.lower()}). "
        f"Words above it and still unchecked: {threshold['unchecked_above']:,}."
    )


def _agreement(statement: Json) -> Lines:
    measured = {kind: score for kind, score in statement["agreement"].items() if score["cases"]}
    for kind, score in measured.items():
        kappa = "undefined" if score["kappa"] is None else f"{score['kappa']:.2f}"
        yield (
            f"{KINDS[kind]}: Cohen's kappa {kappa}, with {share(score['observed'])} agreement "
            f"over {score['cases']:,} second opinions"
        )
    yield CAVEAT if measured else "Not measured: there were no second opinions."


def _checked(statement: Json) -> Lines:
    for kind, names in statement["checked_throughout"].items():
        more = len(names) - MOST_NAMED
        rest = f"; and {more:,} more in statement.json" if more > 0 else ""
        yield f"{kind.capitalize()}: {'; '.join(names[:MOST_NAMED]) or 'none'}{rest}"
    yield (
        "No word with such a tag or form was unchecked or flagged. Words that "
        "should have such a tag may still have another."
    )


def _audit(statement: Json) -> Lines:
    audit = statement["audit"]
    yield audit["method"]
    yield (
        f"Sample: {audit['sample']:,} of {statement['words']['all']:,} words, for a wanted "
        f"precision of ±{audit['wanted_margin'] * 100:g} points. Seed: {audit['seed']}."
    )
    yield (
        f"Judges: {audit['judges']:,}. Rulings: {audit['rulings']:,}, of which "
        f"{audit['rulings_for_the_corpus']:,} upheld the stored analysis."
    )
    yield (
        f"Judgements by the person who had decided the word: {audit['judgements_of_own_work']:,}. "
        f"Rulings by someone whose own analysis was at stake: {audit['rulings_on_own_work']:,}."
    )
    if count := audit["lemmas_not_judged"]:
        yield f"Lemmas that the judge left open, and that count in no rate: {count:,}"


def _earlier(statement: Json) -> Lines:
    for audit in statement["earlier_audits"]:
        if left := audit["unfinished"]:
            found = f"{left['judged']:,} of {audit['sample']:,} words judged, "
            found += f"{left['wrong_or_disputed']:,} of them wrong or disputed"
        else:
            found = f"tag or lemma wrong in {rate(audit['error_rate'])}"
        reason = audit["reason_for_abandoning"] or "no reason given"
        name = audit["released_as"]
        end = f"released as {name}" if name else f"abandoned ({reason})"
        yield f"Audit {audit['number']}, frozen on {audit['frozen'][:10]} and {end}: {found}"
    if not statement["earlier_audits"]:
        yield "None. This is the first sample that was drawn in this project."


def sections(statement: Json) -> dict[str, list[str]]:
    parts = {
        "Error rates": _error_rates(statement),
        "Corpus": _corpus(statement),
        "Tagging and review": _tagging(statement),
        "Agreement between correctors": _agreement(statement),
        "Checked throughout": _checked(statement),
        "Audit": _audit(statement),
        "Limits": statement["audit"]["limits"],
        "Earlier audits": _earlier(statement),
    }
    return {title: list(lines) for title, lines in parts.items()}


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def markdown(statement: Json) -> str:
    blocks = ["# " + _plain(f"{statement['project']}: {statement['name']}")]
    blocks += [_plain(line) for line in statement["description"].splitlines() if line.strip()]
    for title, lines in sections(statement).items():
        blocks += [f"## {title}", "\n".join(f"- {_plain(line)}" for line in lines)]
    blocks += [
        "## Files",
        "- `corpus/`: the annotated files\n"
        "- `audit-sample.csv`: each sampled word, as it was stored and as it was judged\n"
        "- `statement.json`: this statement for programs, with the rates of tags and lemmas by "
        "state\n"
        "- `SHA256SUMS`: checksums, to be tested with `sha256sum -c SHA256SUMS`",
        f"Released on {statement['released'][:10]} with {statement['made_with']}.",
    ]
    return "\n\n".join(blocks) + "\n"
