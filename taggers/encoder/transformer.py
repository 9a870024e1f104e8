"""Running a Hugging Face model. Only this module needs torch and transformers."""

import hashlib
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
import transformers

from taggers.arrays import bounds_of
from taggers.model_file import ModelError

# The middle layers know most about word classes: 5 to 8 of 12. Later ones are never run.
_FIRST_LAYER, _LAST_LAYER = 5 / 12, 8 / 12
# Longer sentences are read in windows that overlap by a quarter.
_LONGEST_WINDOW = 256
_LONGEST_FORM = 64
# The weights that are run take 6 GB then. A large XLM-RoBERTa has 560 million in all.
_MOST_LAYERS, _MOST_WEIGHTS = 128, 1_500_000_000
_PIECES_A_BATCH = {"cpu": 1024, "other": 16_384}


class Transformer:
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()  # It would list each layer that is left out.
        transformers.logging.disable_progress_bar()
        try:
            self._load(name)
        except Exception as error:  # Each library below transformers has its own kinds.
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"The encoder {name} cannot be loaded: {cause}") from error

    def _load(self, name: str) -> None:
        safe: dict[str, Any] = {"trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **safe)
        # These can name code on the hub, to be fetched and run.
        config._attn_implementation = config._experts_implementation = None
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder-decoder; choose one like BERT or XLM-RoBERTa")
        if not 0 < config.num_hidden_layers <= _MOST_LAYERS:
            raise ValueError(f"it has more than {_MOST_LAYERS} layers, or none")
        if getattr(config, "quantization_config", None):
            raise ValueError("it is quantised")
        self._first = max(1, round(_FIRST_LAYER * config.num_hidden_layers))
        config.num_hidden_layers = max(1, round(_LAST_LAYER * config.num_hidden_layers))
        self._pieces = transformers.AutoTokenizer.from_pretrained(
            name, add_prefix_space=True, **safe
        )
        if not self._pieces.is_fast or self._pieces.pad_token is None:
            raise ValueError("its tokeniser cannot pad, or cannot tell where words start")
        if len(self._pieces) <= len(self._pieces.all_special_ids):
            raise ValueError("its tokeniser's files are missing")
        with torch.device("meta"):  # Weights that its files lack would be made up, at any size.
            weights = transformers.AutoModel.from_config(deepcopy(config), **safe).num_parameters()
        if weights > _MOST_WEIGHTS:
            raise ValueError(f"it has {weights:,} weights, and the limit is {_MOST_WEIGHTS:,}")
        model = transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, weights_only=True, **safe
        )
        # RoBERTa keeps two positions for itself.
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW) - 2
        self._window = min(_LONGEST_WINDOW, positions)
        self.width: int = config.hidden_size
        self.fingerprint = _fingerprint(model)
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._model = model.eval().to(self._device)

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        most = _PIECES_A_BATCH.get(str(self._device), _PIECES_A_BATCH["other"])
        batch: list[int] = []
        for window in np.argsort(lengths, kind="stable").tolist():
            if batch and (len(batch) + 1) * lengths[window] > most:
                yield batch
                batch = []
            batch.append(window)
        yield batch

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[bytes]:
        """Each sentence's vectors as float16: for a word, the mean over its pieces and layers."""
        windows = self._pieces(
            [[form[:_LONGEST_FORM] for form in forms] or [""] for forms in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
        )
        bounds, ids = bounds_of([len(forms) or 1 for forms in sentences]), windows["input_ids"]
        sums, counts = np.zeros((bounds[-1], self.width), np.float32), np.zeros(bounds[-1])
        for batch in self._batches(list(map(len, ids))):
            for window, states in zip(batch, self._run([ids[w] for w in batch]), strict=True):
                start = bounds[windows["overflow_to_sample_mapping"][window]]
                for piece, word in enumerate(windows.word_ids(window)):
                    if word is not None:
                        sums[start + word] += states[piece]
                        counts[start + word] += 1
        means = (sums / np.maximum(counts, 1)[:, None]).astype("<f2")
        return [means[at : at + len(s)].tobytes() for at, s in zip(bounds, sentences, strict=False)]

    def _run(self, ids: list[list[int]]) -> Any:
        """[windows, pieces, width]"""
        inputs = self._pieces.pad({"input_ids": ids}, padding_side="right", return_tensors="pt")
        with torch.inference_mode():
            states = self._model(**inputs.to(self._device), output_hidden_states=True).hidden_states
            return torch.stack(states[self._first :]).mean(dim=0).cpu().numpy()


def _fingerprint(model: Any) -> str:
    """Tells apart models of one name. The pooler is left out: it may be filled at random."""
    digest = hashlib.blake2b(digest_size=16)
    for name, weights in model.state_dict().items():
        if "pooler" not in name:
            digest.update(weights.flatten()[:: 1 + weights.numel() // 1000].numpy().tobytes())
    return digest.hexdigest()
