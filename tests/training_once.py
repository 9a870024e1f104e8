"""The same data gives the same model, and many of the application's tests start from one sample."""

import hashlib
import io
import os
import pickle
from pathlib import Path

import pytest
from filelock import FileLock

from taggers import holding_out, updating
from taggers.model import Model
from taggers.training import train


@pytest.fixture(scope="session")
def trained_models(tmp_path_factory):
    """A folder that this run's workers share. TEST_MODELS names one for several runs."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    return Path(os.environ.get("TEST_MODELS") or shared)


@pytest.fixture(autouse=True)
def each_model_is_trained_once(monkeypatch, trained_models):
    def train_once(sentences, *, progress=lambda share: None, **options):
        if options.get("word_list") or options.get("encoder"):
            return train(sentences, progress=progress, **options)
        given = sentences, sorted(options.items()), holding_out._WORD_BUDGET
        path = trained_models / hashlib.sha256(repr(given).encode()).hexdigest()
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                trained = train(sentences, progress=progress, **options)
                trained.model.save(saved := io.BytesIO())
                path.write_bytes(pickle.dumps(trained._replace(model=saved.getvalue())))
        trained = pickle.loads(path.read_bytes())
        progress(1.0)
        return trained._replace(model=Model.load(io.BytesIO(trained.model)))

    monkeypatch.setattr(updating, "train", train_once)
