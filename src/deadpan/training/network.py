"""A pretrained BERT encoder with a linear head over its pooled text and the style cues."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from tokenizers import AddedToken, Tokenizer

from deadpan.errors import DeadpanError
from deadpan.features.characters import EMOJI_RANGES
from deadpan.features.cues import CUE_NAMES
from deadpan.features.pretrained import Pretrained
from deadpan.features.tokens import CAPITALS_MARK, Window, pad


class Network(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Linear(encoder.config.hidden_size + len(CUE_NAMES), 1)

    def pooled(self, windows: Sequence[Window]) -> torch.Tensor:
        """The mean state of the text's tokens. The context acts only through attention."""
        device = self.head.weight.device
        inputs = {name: torch.from_numpy(array).to(device, torch.long) for name, array in pad(windows).items()}
        states = self.encoder(**inputs).last_hidden_state.float()  # (windows, tokens, width)
        own = (1 - inputs["token_type_ids"]).unsqueeze(-1)
        pooled: torch.Tensor = (states * own).sum(1) / own.sum(1)
        return pooled

    def forward(self, windows: Sequence[Window], cues: torch.Tensor) -> torch.Tensor:
        features = torch.cat([self.pooled(windows), cues], dim=1)
        return (features * self.head.weight).sum(1) + self.head.bias  # not a matmul, which autocast would coarsen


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
