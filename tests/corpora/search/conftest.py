import pytest

from corpora.search import search
from tests.corpora.search.texts import DOUBTFUL, shown


@pytest.fixture
def find(project):
    """The hits of a query, each as its words."""

    def find(query, **options):
        results = search(project, query, doubtful=DOUBTFUL, **options)
        return shown(results.hits(0, results.total))

    return find
