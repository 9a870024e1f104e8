"""A small Hugging Face model with random weights, made on the spot."""

import string

import pytest

from taggers.encoder import missing_extra

needs_encoder = pytest.mark.skipif(bool(missing_extra()), reason=missing_extra())
WIDTH, POSITIONS = 32, 34


def make_encoder(folder, seed=0):
    """It reads a letter at a time, so a few words fill its window."""
    import torch
    import transformers

    letters = [*string.ascii_lowercase, *string.digits]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{x}" for x in letters)]
    transformers.BertTokenizer({x: i for i, x in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=WIDTH,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=WIDTH,
        max_position_embeddings=POSITIONS,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)
