"""A small project whose model is the memory-based member."""

from corpora import ledger, training_data, versions
from corpora.models import ModelVersion
from taggers.recipe import Recipe
from taggers.training import train
from tests.building import add_tagged_text, conllu, store

_SHE, _HE, _IS = "she/she/PRON/PRP", "he/he/PRON/PRP", "is/be/AUX/VBZ"
_HERE, _NOW, _THE = "here/here/ADV/RB", "now/now/ADV/RB", "the/the/DET/DT"
GOLD = [
    f"{_SHE} {_IS} walking/walk/VERB/VB {_HERE}",
    f"{_THE} king/king/NOUN/NN {_IS} tall/tall/ADJ/JJ",
    f"{_SHE} {_IS} talking/talk/VERB/VB {_NOW}",
    f"{_THE} <b>ring/ring/NOUN/NN {_IS} gold/gold/ADJ/JJ",
    f"{_HE} {_IS} singing/sing/VERB/VB {_NOW}",
]


def remember(project):
    """Train on what is checked now, and use that model without tagging anything."""
    gold, decided = training_data.gold_sentences(project), training_data.decided_sentences(project)
    trained = train(gold + decided, recipe=Recipe(("memory",)))
    version = versions.new_version(project, trained, gold, decided)
    version.verdict = ModelVersion.Verdict.UNVERIFIED
    with ledger.writing(project.pk):
        versions.add(version)
    project.model = version
    project.save()


def add_remembered_text(project):
    """Returns the one doubtful word, which the model does not know."""
    store(project, conllu(*GOLD), "gold.conllu", gold=True)
    tokens = add_tagged_text(project, [{"he": 0.01, "is": 0.01, "jumping": 0.5, "here": 0.01}])
    remember(project)
    return tokens["jumping"]
