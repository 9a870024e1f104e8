import pytest

from tests.auditing import frozen, stored
from tests.building import (
    NOUN,
    VERB,
    tag,
)


@pytest.fixture
def truth(project, tokens):
    """a1 is a verb, and c1 has another lemma."""
    wrong = {"a1": (tag(project, VERB).pk, "a1"), "c1": (tag(project, NOUN).pk, "sea")}
    return lambda question: wrong.get(question.token.form) or stored(question)


@pytest.fixture
def audit(project, tokens):
    return frozen(project)
