"""A pretrained BERT encoder, with tokens for emoji and capitals, as the start of a network."""

import unicodedata
from typing import Any

import torch
from tokenizers import AddedToken, Tokenizer

from deadpan.errors import DeadpanError
from deadpan.features.characters import EMOJI_RANGES
from deadpan.features.pretrained import Pretrained
from deadpan.features.tokens import CAPITALS_MARK


def load_pretrained(public: Pretrained, dropout: float) -> tuple[Any, str]:
    """The encoder, and its tokenizer as JSON."""
    encoder, wrapped = public.load()
    config = encoder.config
    if config.model_type != "bert" or config.hidden_act != "gelu":
        raise DeadpanError(
            f"The encoder {public.name!r} is a {config.model_type} model. This recipe takes BERT models."
        )
    encoder.pooler = None
    set_dropout(encoder, dropout)
    tokenizer = wrapped.backend_tokenizer
    _add_tokens(encoder, tokenizer)
    return encoder.float(), tokenizer.to_str()


def set_dropout(encoder: torch.nn.Module, dropout: float) -> None:
    """For the hidden states alone, since dropout in attention is slow on a processor."""
    for name, module in encoder.named_modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0 if name.endswith("attention.self.dropout") else dropout


def _add_tokens(encoder: Any, tokenizer: Tokenizer) -> None:
    """BERT's vocabulary lacks emoji. Each gets a token that starts as the mean of the words of its name."""
    characters = (chr(code) for low, high in EMOJI_RANGES for code in range(low, high + 1))
    names = {CAPITALS_MARK: "shouting"} | {character: unicodedata.name(character, "") for character in characters}
    pieces = {
        character: tokenizer.encode(name.lower(), add_special_tokens=False).ids
        for character, name in names.items()
        if name and tokenizer.token_to_id(character) is None
    }
    tokenizer.add_tokens([AddedToken(character, normalized=False) for character in pieces])
    embeddings = encoder.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False).weight
    with torch.no_grad():
        for character, ids in pieces.items():
            embeddings[tokenizer.token_to_id(character)] = embeddings[ids].mean(0)
