"""Vectors for words in context from a pretrained Hugging Face model, which stays frozen."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats
from taggers.encoder.cache import open_cache
from taggers.model_file import Contents, ModelError, Stored, damaged
from taggers.progress import Progress, ignore

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
# Between writes to the cache and reports of progress: a few seconds on a processor.
_SENTENCES_A_STEP = 128


def missing_extra() -> str:
    """What to tell a user who cannot run an encoder; empty for one who can."""
    if find_spec("torch") and find_spec("transformers"):
        return ""
    return "An encoder needs torch and transformers. In Tagsift's folder, run: make encoder"


class Encoder:
    def __init__(self, name: str) -> None:
        if cause := missing_extra():
            raise ModelError(cause)
        # Importing torch takes seconds, which models without an encoder must not pay.
        from taggers.encoder.transformer import Transformer

        self.name, self._lock = name, Lock()  # Its tokeniser serves one thread at a time.
        self._transformer = Transformer(name)
        self.fingerprint, self.width = self._transformer.fingerprint, self._transformer.width

    def vectors(self, sentences: Sequence[Sequence[str]], progress: Progress = ignore) -> Floats:
        """[N, width] for the words of these sentences."""
        with self._lock, open_cache(self.fingerprint) as cache:
            found = {forms: cache.get(forms) for forms in map(tuple, sentences)}
            # Sentences of like length need the least padding.
            missing = sorted((forms for forms, data in found.items() if data is None), key=len)
            for first in range(0, len(missing), _SENTENCES_A_STEP):
                step = missing[first : first + _SENTENCES_A_STEP]
                made = dict(zip(step, self._transformer.encode(step), strict=True))
                cache.put(made)
                found |= made
                progress((first + len(step)) / len(missing))
        data = b"".join(found[tuple(forms)] or b"" for forms in sentences)
        return np.frombuffer(data, "<f2").reshape(-1, self.width)


@lru_cache(maxsize=1)
def _load(name: str, changed: int) -> Encoder:
    return Encoder(name)


def load_encoder(name: str) -> Encoder:
    """By name on the Hugging Face hub, or from a folder. Raises ModelError."""
    folder = Path(name).expanduser()
    if not os.path.isdir(folder):  # noqa: PTH112  (`is_dir` raises for a name that is too long.)
        if folder.is_absolute() or name.startswith("."):
            raise ModelError(f"The encoder {name} cannot be loaded: there is no such folder.")
        return _load(name, 0)
    changed = max((file.lstat().st_mtime_ns for file in folder.iterdir()), default=0)
    return _load(str(folder.resolve()), changed)


def refuse_downloads(stored: Stored) -> None:
    """A model from elsewhere must not choose what is downloaded, nor may its helpers."""
    if missing_extra():
        return
    for place in stored.ending("encoder"):
        for name in stored.strings(place)[:1]:
            if name != DEFAULT_ENCODER and not _is_here(name):
                raise ModelError(
                    f"The model needs the encoder {name!r}, which is not on this machine. If that "
                    "is a Hugging Face model that you trust, get it with `hf download`."
                )


def _is_here(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_absolute():
        return True  # A folder, which is never looked for on the hub.
    with suppress(ValueError):  # No hub name is spelt like that.
        return isinstance(try_to_load_from_cache(name, "config.json"), str)
    return False


class EncoderChoice(NamedTuple):
    """The encoder that a model was trained with. It is loaded when first needed."""

    name: str
    fingerprint: str

    @classmethod
    def of(cls, name: str) -> "EncoderChoice":
        encoder = load_encoder(name)
        return cls(encoder.name, encoder.fingerprint)

    def vectors(self, sentences: Sequence[Sequence[str]], progress: Progress = ignore) -> Floats:
        encoder = load_encoder(self.name)
        if encoder.fingerprint != self.fingerprint:
            raise ModelError(f"The encoder {self.name} has changed since training. Train again.")
        return encoder.vectors(sentences, progress)

    def contents(self) -> Contents:
        return {"encoder": list(self)}

    @classmethod
    def restore(cls, stored: Stored) -> "EncoderChoice | None":
        if "encoder" not in stored:
            return None
        if len(strings := stored.strings("encoder")) != len(cls._fields):
            raise damaged("its encoder is not named")
        return cls(*strings)
