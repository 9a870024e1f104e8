"""What a project or a corpus offers to choose from in an experiment's settings."""

from annotator.lab.files import genre_in
from annotator.lab.forms import Offer
from annotator.lab.stored import model_labels
from annotator.recent import MANY_WORDS, recent
from corpora import ledger
from corpora.models import Project
from corpora.projects import visible_documents
from corpora.tally import Tally
from taggers.lab.corpus import Corpus, genres_of


def _genres(project: Project) -> tuple[set[str], set[str]]:
    """Those with checked words, and those with other words than gold."""
    checked, untagged = set[str](), set[str]()
    named = visible_documents(project.pk).exclude(metadata={})
    for metadata, packed in named.values_list("metadata", "packed_tally").iterator():
        if (genre := genre_in(metadata)) and not (genre in checked and genre in untagged):
            tally = Tally.unpack(bytes(packed))
            checked |= {genre} if tally.gold + tally.decided else set()
            untagged |= {genre} if tally.words > tally.gold else set()
    return checked, untagged


def offer(project: Project) -> Offer:
    is_large = ledger.totals(project.pk).words > MANY_WORDS
    checked, untagged = recent(project, "genres", lambda: _genres(project), lambda _: is_large)
    return {
        "genres": sorted(checked),
        "untagged_genres": sorted(untagged),
        "helpers": list(project.helpers.values_list("name", flat=True)),
        "models": model_labels(project),
    }


def offer_of(corpus: Corpus) -> Offer:
    return {
        "genres": genres_of(corpus.checked),
        "untagged_genres": genres_of(corpus.untagged),
        "helpers": corpus.helpers,
        "models": list(corpus.models),
    }
