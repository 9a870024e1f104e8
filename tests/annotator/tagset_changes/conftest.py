import pytest

from annotator.jobs.models import Job
from corpora.models import Token
from tests.annotator.tag_changes import (
    Changes,
)
from tests.building import (
    conllu,
    store,
)


@pytest.fixture
def change(manager, project):
    return Changes(manager, project)


@pytest.fixture
def gold(project, tokens):
    store(
        project, conllu("milk/milk/NOUN/NN red/red/ADJ/JJ go/go/VERB/VB"), "gold.conllu", gold=True
    )
    Job.objects.all().delete()
    return {token.form: token for token in project.tokens.filter(state=Token.State.GOLD)}
