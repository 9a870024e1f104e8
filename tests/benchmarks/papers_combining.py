"""PAROLE's section 7 on nl: does the combination beat every member, at all three levels?"""

from taggers.lab import combinations
from taggers.lab.scoring import LEVELS
from taggers.members import KINDS
from taggers.progress import ignore
from taggers.recipe import Recipe
from tests.benchmarks.lab_data import treebank

MOST_SECONDS = 120
# The paper's combination, but for a helper that was trained on 750,000 words of another corpus.
PAROLE = Recipe(("hmm", "memory", "maxent", "adaboost"), "tagpair")
PAPER = {
    "HMM": (89.83, 94.39, 96.53),
    "Memory-based": (90.78, 94.75, 96.83),
    "AdaBoost": (90.64, 95.17, 97.12),
    "TagPair": (92.03, 95.99, 97.63),
}


def _show(report, rows):
    for row in rows:
        print(row["Recipe"])
        for level in LEVELS:
            report.note(f"  {level.lower()}, %", 100 * row[level])
        report.note("  on the folds, %", 100 * row["On the folds"])
        if row["p, best member"] is not None:
            report.note("  p against the best member", row["p, best member"], ".4f")
        report.note("  training, s", row["Training, s"], ".1f")
        report.note("  words a second", row["Words a second"], ",")


def _beats(report, label, combination, members):
    for level in LEVELS:
        lead = 100 * (combination[level] - max(row[level] for row in members))
        name = f"{label} over its best member, {level.lower()}"
        report.check(name, lead, ".2f", least=0.01, required=False)


def measure(report, corpus=None):
    corpus = corpus or treebank("nl")
    found = combinations.run(corpus, combinations.Settings(tuple(KINDS)), ignore)
    members, rows = found.table("members"), found.table("combinations")
    _show(report, members + rows)
    for row in members:
        report.check(f"{row['Recipe']} trains in, s", row["Training, s"], ".1f", most=MOST_SECONDS)
    print(found.summary)
    _beats(report, "best on the folds", max(rows, key=lambda row: row["On the folds"]), members)

    print("PAROLE's members. The paper has:", *(f"{name} {x};" for name, x in PAPER.items()))
    settings = combinations.Settings(PAROLE.members)
    found = combinations.run(corpus._replace(recipe=PAROLE), settings, ignore)
    _show(report, rows := found.table("combinations"))
    tagpair = next(row for row in rows if row["Recipe"].endswith("in use"))
    _beats(report, "TagPair", tagpair, found.table("members"))
