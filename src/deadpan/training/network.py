"""A pretrained BERT encoder, with tokens for emoji and capitals, as the start of a network."""

import unicodedata
from typing import Any

import torch
import transformers
from tokenizers import AddedToken, Tokenizer

from deadpan.errors import DeadpanError
from deadpan.features.characters import EMOJI_RANGES
from deadpan.features.pretrained import Pretrained
from deadpan.features.tokens import CAPITALS_MARK
from deadpan.models.networks.pooled import Network


def load_pretrained(public: Pretrained, dropout: float) -> tuple[Network, str]:
    """The network, and its tokenizer as JSON."""
    name, source = public.name, public.source
    with public.loading():
        config = transformers.AutoConfig.from_pretrained(name, **source)
        if config.model_type != "bert" or config.hidden_act != "gelu":
            raise DeadpanError(f"The encoder {name!r} is a {config.model_type} model. This recipe takes BERT models.")
        config.hidden_dropout_prob = dropout
        config.attention_probs_dropout_prob = 0.0
        encoder = transformers.BertModel.from_pretrained(
            name, config=config, add_pooling_layer=False, attn_implementation="eager", use_safetensors=True, **source
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source).backend_tokenizer
    _add_tokens(encoder, tokenizer)
    return Network(encoder.float()), tokenizer.to_str()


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
