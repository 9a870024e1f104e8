"""CRATER's statistics and its HMM by document, and PAROLE's cross-validation and other genre."""

from taggers.lab import evaluation, statistics
from taggers.lab.scoring import LEVELS
from taggers.progress import ignore
from tests.benchmarks.lab_data import treebank

# Tags per token, the % of tokens with several, the share of the ten commonest words and of the five
# commonest tags in %, and the HMM's accuracy in %, for 765,000 and 474,000 words of one genre.
CRATER = {"en": (3.47, 73.2, 26.9, 46.2, 96.20), "es": (1.75, 44.1, 29.6, 40.3, 97.07)}
# Each is a training on nearly all of en, whose 540 documents are therefore left out in groups.
TURNS = 10
# At each level, in cross-validation and on another genre: the paper's tables 3 and 4.
PAROLE = {
    "hmm": ((87.97, 92.30, 94.87), (85.59, 88.96, 92.22)),
    "adaboost": ((89.03, 93.10, 95.62), (86.41, 89.29, 92.72)),
}
# The starts of the names of the press texts and of the Wikipedia articles.
NEWS, OTHER = "WR-P-P-H", "wiki"


def _evaluate(corpus, member, **settings):
    return evaluation.run(corpus, evaluation.Settings((member,), **settings), ignore)


def _crater(report, name):
    corpus, (mean, several, words, tags, accuracy) = treebank(name, None), CRATER[name]
    counted = statistics.run(corpus, statistics.Settings(), ignore)
    size, most = counted.table("size")[0], counted.table("ambiguous")[0]
    for label in ("Tokens", "Words", "Tags", "Documents"):
        report.note(f"{name}: {label.lower()}", size[label], ",")
    report.note(f"{name}: tags per token (CRATER {mean})", size["Tags per token"])
    report.note(f"{name}: tokens with several, % (CRATER {several})", 100 * size["With several"])
    ten, five = counted.table("words")[9]["So far"], counted.table("tags")[4]["So far"]
    report.note(f"{name}: the 10 commonest words, % (CRATER {words})", 100 * ten)
    report.note(f"{name}: the 5 commonest tags, % (CRATER {tags})", 100 * five)
    report.note(f"{name}: tags of the most ambiguous word, “{most['Word']}”", most["Tags"], ",")
    unknown = sum(row["Unknown"] for row in counted.table("documents"))
    report.note(f"{name}: tokens whose word is in one document, %", 100 * unknown / size["Tokens"])
    found = _evaluate(corpus, "hmm-crater", split="documents", folds=TURNS)
    everything, known, new = found.table("accuracy")
    label = f"{name}: its HMM by document"
    report.note(f"{label}, % (CRATER {accuracy:.2f})", 100 * everything["Full tag"])
    report.note(f"{label}, part of speech, %", 100 * everything["Part of speech"])
    report.note(f"{label}, words unknown, %", 100 * new["Words"] / everything["Words"])
    report.note(f"{label}, unknown words right, %", 100 * new["Full tag"])
    report.check(
        f"{label}, known words right, %", 100 * known["Full tag"], least=100 * new["Full tag"]
    )


def _parole(report, member, folds=10):
    corpus = treebank("nl", None)
    news = corpus._replace(checked=[x for x in corpus.checked if x.genre == NEWS])
    crossed = _evaluate(corpus, member, split="folds", folds=folds).table("accuracy")[0]
    own = _evaluate(news, member, split="folds", folds=folds).table("accuracy")[0]
    test = [document for document in corpus.checked if document.genre == OTHER]
    other = _evaluate(news._replace(test=test), member).table("accuracy")[0]
    for level, *paper in zip(LEVELS, *PAROLE[member], strict=True):
        label = f"nl, {member}, {level.lower()}"
        report.note(f"{label}: {folds}-fold, % (PAROLE {paper[0]:.2f})", 100 * crossed[level])
        report.note(f"{label}: news on news, %", 100 * own[level])
        report.check(
            f"{label}: news on wiki, % (PAROLE {paper[1]:.2f})",
            100 * other[level],
            most=100 * own[level],
            required=False,
        )


def measure(report):
    for name in CRATER:
        _crater(report, name)
    for member in PAROLE:
        _parole(report, member)
