"""The HMMs against NLTK's TnT and each other, their speed, and CRATER's tagset reduction."""

from nltk.tag.tnt import TnT

from taggers.lab import reduction
from taggers.lab.corpus import sentences_of
from taggers.lab.scoring import right
from taggers.lab.trial import attempt
from taggers.progress import ignore
from taggers.recipe import Recipe
from taggers.training import train
from tests.benchmarks.lab_data import treebank
from tests.benchmarks.measuring import TREEBANKS, timed

WORDS_A_SECOND = 300_000
RUNS = 3
# PAROLE's table 2 on the full tag, and CRATER's averages.
PAPERS = {
    "nl": {"unigram": "PAROLE 80.75", "unigram-guessing": "PAROLE 86.20", "hmm": "PAROLE 89.83"},
    "es": {"hmm-crater": "CRATER 97.07"},
    "en": {"hmm-crater": "CRATER 96.20"},
}
VARIANTS = ("unigram", "unigram-guessing", "hmm-crater", "hmm", "hmm-hunpos", "hmm-reduced")


def _nltk(gold, test, capitals):
    """With its own guesser, which is Brants's: endings of up to ten letters, by case."""
    tagger = TnT(C=capitals)
    tagger.train([list(zip(s.forms, s.tags, strict=True)) for s in gold])
    tags, seconds = timed(lambda: [tag for s in test for _, tag in tagger.tag(list(s.forms))])
    return 100 * right(tags, test).mean(), len(tags) / seconds.cpu


def _members(report, name, corpus):
    gold, test = sentences_of(corpus.checked), sentences_of(corpus.test)
    peer, peer_speed = max(_nltk(gold, test, capitals) for capitals in (True, False))
    words = sum(len(s.forms) for s in test)
    report.note(f"{name}: NLTK's TnT, the better of its two settings, %", peer)
    for member in VARIANTS:
        tried = attempt(Recipe((member,)), corpus, gold, test)
        agree, paper = right(tried.tags, test), PAPERS.get(name, {}).get(member)
        label = f"{name}: {member}, %" + (f" ({paper})" if paper else "")
        if member == "hmm":
            report.check(label, 100 * agree.mean(), least=peer)
        else:
            report.note(label, 100 * agree.mean())
        report.note(f"{name}: {member}, unknown words, %", 100 * agree[~tried.known].mean())
    hmm, forms = Recipe(("hmm",)), [s.unchecked() for s in test]
    own = min(attempt(hmm, corpus, gold, forms).tagging_seconds for _ in range(RUNS))
    model = train(gold, recipe=hmm).model
    whole = min(timed(lambda: model.tag(forms).best())[1].cpu for _ in range(RUNS))
    report.check(f"{name}: hmm, forms to tags, words/s", words / own, ",.0f", least=WORDS_A_SECOND)
    report.note(f"{name}: a model of it with lemmas and doubts, words/s", words / whole, ",.0f")
    report.note(f"{name}: NLTK's TnT, words/s", peer_speed, ",.0f")


def _reduction(report, corpus, column):
    found, seconds = timed(lambda: reduction.run(corpus, reduction.Settings(column), ignore))
    name, rows = f"en, {column or 'full tag'}", found.table("overview")
    for label, row in zip(("all tags", "the member's", "fewest"), rows, strict=True):
        paper = {"all tags": " (CRATER 217)", "fewest": " (CRATER 53)"}.get(label, "")
        report.note(f"{name}, {label}: groups{paper}", row["Groups"], ",")
        for count in ("Transition parameters", "Contradictions"):
            report.note(f"{name}, {label}: {count.lower()}", row[count], ",")
        for words in ("All words", "Known words", "Unknown words"):
            report.note(f"{name}, {label}: {words.lower()}, %", 100 * row[words])
    change = 100 * (rows[2]["All words"] - rows[0]["All words"])
    report.target(f"{name}: points gained with the fewest groups", change, goal=-0.5)
    # The paper kept 53 of 217 tags.
    steps, share = found.table("steps"), 53 / 217
    like = min(steps, key=lambda row: abs(row["Groups"] - share * rows[0]["Groups"]))
    label = f"{name}: with {like['Groups']} groups, as CRATER's share, %"
    report.note(label, 100 * like["All words"])
    report.check(f"{name}: the experiment, s", seconds.cpu, ".1f", most=60)


def measure(report):
    for name in TREEBANKS:
        _members(report, name, treebank(name))
    for column in ("xpos", ""):
        _reduction(report, treebank("en"), column)
