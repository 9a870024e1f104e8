import io
import json
import os

import numpy as np
import pytest

from taggers import encoder as encoder_module
from taggers import model_file
from taggers.encoder import cache, load_encoder
from taggers.evaluation import evaluate
from taggers.model import Model, ModelError
from taggers.training import train
from taggers.updating import update
from tests.taggers.synthetic import Language, partly_checked, sentence, untagged
from tests.tiny_encoder import WIDTH, make_encoder, needs_encoder

pytestmark = needs_encoder
GOLD, TEXT = Language().sentences(40), Language().sentences(40, seed=1)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSIFT_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def encoded(folder, monkeypatch):
    """The sentences that reach the transformer."""
    transformer, seen = load_encoder(folder)._transformer, []
    encode = transformer.encode
    monkeypatch.setattr(transformer, "encode", lambda batch: seen.extend(batch) or encode(batch))
    return seen


def test_a_word_gets_the_mean_of_its_pieces_in_the_middle_layers(folder):
    import transformers

    inputs = transformers.AutoTokenizer.from_pretrained(folder)("ab cde", return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(folder)
    layers = model(**inputs, output_hidden_states=True).hidden_states
    pieces = ((layers[1] + layers[2])[0] / 2).detach().numpy()
    vectors = load_encoder(folder).vectors([["x"] * 9, ["ab", "cde"]])[9:]
    assert vectors == pytest.approx(np.stack([pieces[1:3].mean(0), pieces[3:6].mean(0)]), abs=5e-3)


def test_every_word_of_a_sentence_longer_than_the_window_gets_its_vector(folder):
    vectors = load_encoder(folder).vectors([["aaa", "z" * 500, *["aaa", "bbb"] * 200]])
    assert vectors.shape == (402, WIDTH)
    a, b = vectors[2::2].astype(float), vectors[3::2].astype(float)
    between = a.mean(0) - b.mean(0)
    assert (a @ between).min() > (b @ between).max()


def test_odd_input_keeps_its_place(folder):
    vectors = load_encoder(folder).vectors([[], ["", "\u200b", "a", "🙂"], []])
    assert vectors.any(axis=1).tolist() == [False, False, True, True]


def test_trains_saves_and_updates_without_encoding_a_sentence_twice(folder, encoded):
    file = io.BytesIO()
    model = train(GOLD, encoder=folder).model
    model.save(file)
    loaded = Model.load(io.BytesIO(file.getvalue()))
    assert loaded.tag(untagged(TEXT)).candidates() == model.tag(untagged(TEXT)).candidates()
    assert evaluate(update(loaded, GOLD + partly_checked(TEXT)), TEXT).tags > 0.85
    assert sorted(encoded) == sorted(tuple(s.forms) for s in GOLD + TEXT)


def test_the_vectors_reach_the_tags(folder):
    """Only the encoder sees the middle of a long word."""
    middles = [f"{a}{b}{c}" for a in "abcdef" for b in "ghijkl" for c in "mnop"]
    sentences = [
        sentence(f"aaaaaa{middle}{mark * 6}aaaaaaa/{mark.upper()}")
        for middle in middles
        for mark in "xy"
    ]
    plain, model = (train(sentences[:200], encoder=name).model for name in (None, folder))
    assert evaluate(plain, sentences[200:]).tags < 0.7
    assert evaluate(model, sentences[200:]).tags > 0.95


def test_the_cache_drops_its_oldest_sentences(folder, encoded, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 3 * WIDTH)
    for word in "abccba":
        load_encoder(folder).vectors([[word]])
    assert encoded == [("a",), ("b",), ("c",), ("a",)]


def test_a_model_refuses_an_encoder_that_has_changed(tmp_path):
    name = make_encoder(tmp_path / "encoder")
    model = train(GOLD[:2], encoder=name).model
    make_encoder(name, seed=1)
    with pytest.raises(ModelError, match="has changed since training"):
        model.tag(TEXT[:1])


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=f"{tmp_path} cannot be loaded"):
        train(GOLD, encoder=str(tmp_path))


@pytest.mark.parametrize("damaged", ["model.safetensors", "tokenizer*"])
def test_an_incomplete_encoder_is_refused(tmp_path, damaged):
    name = make_encoder(tmp_path / "encoder")
    for file in (tmp_path / "encoder").glob(damaged):
        file.unlink() if "*" in damaged else file.write_bytes(file.read_bytes()[:999])
    with pytest.raises(ModelError, match="cannot be loaded"):
        load_encoder(name)


def test_a_damaged_cache_is_named(folder):
    load_encoder(folder).vectors([["a"]])
    cache.cache_file().write_text("no database" * 99)
    with pytest.raises(ModelError, match=r"vectors\.sqlite3.*safe to delete"):
        load_encoder(folder).vectors([["a"]])


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(encoder_module, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match="make encoder"):
        train(GOLD, encoder="some/name")


@pytest.mark.parametrize("place", ["encoder", "helpers.0.pupil.encoder"])
def test_a_model_from_elsewhere_causes_no_download(place):
    file, contents = io.BytesIO(), train(GOLD[:1]).model._contents()
    model_file.write(file, contents | {place: ["someone/unknown", "digest"]})
    with pytest.raises(ModelError, match="'someone/unknown', which is not on this machine"):
        Model.load(file)


def configured(folder, **changes):
    name, config = make_encoder(folder), folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    return name


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vocab_size": 10**11}, "weights, and the limit"),
        ({"num_hidden_layers": 200}, "layers"),
        ({"quantization_config": {"quant_method": "hqq"}}, "quantised"),
    ],
)
def test_an_encoder_that_would_exhaust_the_machine_is_refused(tmp_path, change, cause):
    with pytest.raises(ModelError, match=cause):
        load_encoder(configured(tmp_path / "encoder", **change))


def test_an_encoders_own_code_is_passed_over(tmp_path):
    folder, own = tmp_path / "encoder", {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    name = configured(folder, auto_map=own, attn_implementation="someone/kernel")
    (folder / "own.py").write_text("raise SystemExit")
    assert load_encoder(name).vectors([["a"]]).any()


def test_an_encoders_pickle_is_not_run(tmp_path):
    import torch

    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    name = make_encoder(tmp_path / "encoder")
    (tmp_path / "encoder" / "model.safetensors").unlink()
    torch.save({"a": Call()}, tmp_path / "encoder" / "pytorch_model.bin")
    with pytest.raises(ModelError, match="cannot be loaded"):
        load_encoder(name)
    assert not (tmp_path / "ran").exists()
