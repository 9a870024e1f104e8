import pytest

from taggers.training import train
from tests.taggers.synthetic import Language


@pytest.fixture(scope="session")
def noisy_language():
    return Language(noise=0.08)


@pytest.fixture(scope="session")
def noisy_trained(noisy_language):
    return train(noisy_language.sentences(600))


@pytest.fixture(scope="session")
def noisy_text(noisy_language):
    return noisy_language.sentences(1000, seed=1)
