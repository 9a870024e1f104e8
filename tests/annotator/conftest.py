import io

import pytest

from taggers import updating
from taggers.model import Model
from taggers.training import train

_TRAINED = {}


def _train_once(sentences, *, progress=lambda share: None, **options):
    if options.get("word_list") or options.get("encoder"):
        return train(sentences, progress=progress, **options)
    key = repr((sentences, sorted(options.items())))
    if key not in _TRAINED:
        trained, saved = train(sentences, progress=progress, **options), io.BytesIO()
        trained.model.save(saved)
        _TRAINED[key] = trained, saved.getvalue()
    trained, saved = _TRAINED[key]
    progress(1.0)
    return trained._replace(model=Model.load(io.BytesIO(saved)))


@pytest.fixture(autouse=True)
def each_model_is_trained_once(monkeypatch):
    """The same data gives the same model, and many tests start from one sample."""
    monkeypatch.setattr(updating, "train", _train_once)
