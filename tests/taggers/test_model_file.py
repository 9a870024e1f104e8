import io
import json
import random
import tracemalloc
import zipfile

import numpy as np
import pytest

from taggers import model_file
from taggers.model import Model, ModelError
from taggers.training import train
from tests.taggers.synthetic import Language, sentence, untagged


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def load(data):
    return Model.load(io.BytesIO(data))


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.fixture(scope="module")
def data():
    text = [s.forms for s in Language().sentences(10, seed=1)]
    return saved(train(Language().sentences(10), untagged=text).model)


def with_header(data, change):
    contents = members(data)
    header = json.loads(contents["model.json"])
    change(header)
    return zipped(contents | {"model.json": json.dumps(header)})


def test_survives_save_and_load(noisy_trained, noisy_text, tmp_path):
    model, text = noisy_trained.model, untagged(noisy_text[:100])
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert loaded.tag(text).candidates() == model.tag(text).candidates()
    assert (loaded.tags, loaded.has_lemmas) == (model.tags, True)
    assert loaded.calibration_words == model.calibration_words > 0
    assert saved(loaded) == saved(model)


def test_the_smallest_model_survives_save_and_load():
    loaded = load(saved(train([sentence("a/X")]).model))
    assert (loaded.has_lemmas, loaded.tag([sentence("b")]).best()) == (False, (["X"], [None]))


@pytest.mark.parametrize(
    "other",
    [b"", b"1\tword\n", zipped({"a.txt": ""}), zipped({"model.json": "[]"}), npy(np.zeros(3))],
    ids=["empty", "text", "zip", "other json", "array"],
)
def test_refuses_other_files(other):
    with pytest.raises(ModelError, match="not a Tagsift model"):
        load(other)


def test_refuses_a_newer_format(data):
    with pytest.raises(ModelError, match=r"version 99.*Upgrade"):
        load(with_header(data, lambda header: header.update(version=99)))


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(FileNotFoundError):
        Model.load(tmp_path / "absent")


def test_refuses_a_file_cut_short(data):
    with pytest.raises(ModelError, match="damaged"):
        load(data[: len(data) // 2])


def test_a_changed_byte_is_refused_or_harmless(data):
    chance, refused = random.Random(0), 0
    for place in [*chance.sample(range(len(data)), 100), *range(len(data) - 150, len(data))]:
        changed = bytearray(data)
        changed[place] ^= 1 << chance.randrange(8)
        try:
            assert saved(load(changed)) == data
        except ModelError:
            refused += 1
    assert refused > 100


def test_never_unpickles(data):
    with pytest.raises(ModelError, match="damaged"):
        load(zipped(members(data) | {"extra.npy": npy(np.array([{}], object))}))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda array: None,
        lambda array: array[:-1],
        lambda array: array[None],
        lambda array: array.astype(str),
        lambda array: array + np.int64(2**50),
        lambda array: array - np.int64(2**50),
        lambda array: array * np.nan,
    ],
    ids=["missing", "short", "two-dimensional", "strings", "too large", "too small", "nan"],
)
def test_checks_every_array(data, spoil):
    contents = members(data)
    for name in contents.keys() - {"model.json"}:
        others = {key: value for key, value in contents.items() if key != name}
        if not len(array := np.load(io.BytesIO(contents[name]))):
            continue
        array = spoil(array)
        with pytest.raises(ModelError, match="damaged"):
            load(zipped(others if array is None else others | {name: npy(array)}))


@pytest.mark.parametrize(
    "spoil",
    [lambda strings: [], lambda strings: strings[:-1], lambda strings: [1, *strings[1:]]],
    ids=["empty", "short", "number"],
)
def test_checks_every_list_of_strings(data, spoil):
    for name, strings in json.loads(members(data)["model.json"])["strings"].items():
        change = {name: spoil(strings)}
        with pytest.raises(ModelError, match="damaged"):
            load(with_header(data, lambda header, change=change: header["strings"].update(change)))


def test_refuses_feature_keys_that_overflow(data):
    contents, name = members(data), "crf.key_steps.npy"
    steps = np.full(len(np.load(io.BytesIO(contents[name]))), 2**31)
    with pytest.raises(ModelError, match="out of range"):
        load(zipped(contents | {name: npy(steps)}))


def test_refuses_a_header_without_a_version(data):
    with pytest.raises(ModelError, match="incomplete"):
        load(with_header(data, lambda header: header.pop("version")))


def test_refuses_tags_out_of_order(data):
    with pytest.raises(ModelError, match="out of order"):
        load(with_header(data, lambda header: header["strings"]["labels"].reverse()))


@pytest.fixture(scope="module")
def swollen(data):
    return zipped(
        members(data) | {"extra.npy": npy(np.zeros(15_000_000, np.uint8))}, zipfile.ZIP_DEFLATED
    )


def test_a_small_file_cannot_unpack_to_a_large_one(swollen):
    with pytest.raises(ModelError, match="unpacks to far more"):
        load(swollen)


def test_a_member_is_unpacked_no_further_than_the_size_that_it_states(swollen):
    size = zipfile.ZipFile(io.BytesIO(swollen)).getinfo("extra.npy").file_size
    understated = swollen.replace(size.to_bytes(4, "little"), (999).to_bytes(4, "little"))
    tracemalloc.start()
    with pytest.raises(ModelError, match="damaged"):
        load(understated)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 4


def test_refuses_packing_that_cannot_be_bounded(data):
    with pytest.raises(ModelError, match="packed in another way"):
        load(zipped(members(data), zipfile.ZIP_BZIP2))


def test_a_repetitive_model_of_ones_own_can_be_read():
    model_file.write(file := io.BytesIO(), {"a": np.zeros(10_000_000, np.uint8)})
    assert len(model_file.read(file).signed_bytes("a", 10_000_000)) == 10_000_000


def test_an_oversized_model_is_neither_read_nor_written(data, monkeypatch):
    model = load(data)
    monkeypatch.setattr(model_file, "MOST_BYTES", 1000)
    for act in (lambda: load(data), lambda: saved(model)):
        with pytest.raises(ModelError, match="MB at most"):
            act()


@pytest.mark.parametrize("claim", [f"({10**13},)", f"({10**30},)", "{[]: 1}", "((((("])
def test_refuses_an_array_that_claims_the_impossible(data, claim):
    header = f"{{'descr': '<i8', 'fortran_order': False, 'shape': {claim}}}\n".encode()
    array = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header
    with pytest.raises(ModelError, match="damaged"):
        load(zipped(members(data) | {"extra.npy": array}))


@pytest.mark.parametrize(
    "labels",
    [
        [f"{n:05}" for n in range(20_001)],
        [",".join(f"{n}.{part}" for part in range(150)) for n in range(150)],
        [",".join(map(str, range(201)))],
        ["\t".join("abcdefghi")],
    ],
    ids=["tags", "parts", "parts of a tag", "fields"],
)
def test_refuses_a_tagset_that_would_take_too_much(data, labels):
    with pytest.raises(ModelError, match=r"at most|too many parts"):
        load(with_header(data, lambda header: header["strings"].update(labels=sorted(labels))))
