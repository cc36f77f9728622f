"""A BERT with random weights that stands in for a public encoder."""

import re
import string

import torch
from sentences import TEXTS
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast


def save_tiny_encoder(folder, layers=2):
    words = sorted({word for text in TEXTS for word in re.findall("[a-z]{2,}", text.lower())})
    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters, *words]
    tokens += [f"##{letter}" for letter in letters]
    BertWordPieceTokenizer({token: index for index, token in enumerate(tokens)}).save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
        initializer_range=0.2,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)
