"""Encoders with random weights that stand in for public ones."""

import re
import string

import torch
from sentences import TEXTS
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer
from tokenizers.processors import RobertaProcessing
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, RobertaConfig, RobertaModel

SIZES = {
    "hidden_size": 16,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "max_position_embeddings": 64,
    "initializer_range": 0.2,
}


def save_tiny_encoder(folder, layers=2):
    words = sorted({word for text in TEXTS for word in re.findall("[a-z]{2,}", text.lower())})
    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters, *words]
    tokens += [f"##{letter}" for letter in letters]
    BertWordPieceTokenizer({token: index for index, token in enumerate(tokens)}).save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=layers, **SIZES)
    BertModel(config).save_pretrained(folder)
    return str(folder)


def save_tiny_roberta(folder):
    """Unlike BERT, it has byte-level tokens, one token type, and padding that isn't token 0."""
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(TEXTS, 400, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    pieces.post_processor = RobertaProcessing(("</s>", 2), ("<s>", 0))
    pieces.save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), pad_token="<pad>").save_pretrained(folder)
    torch.manual_seed(0)
    config = RobertaConfig(vocab_size=400, num_hidden_layers=2, type_vocab_size=1, **SIZES)
    RobertaModel(config).save_pretrained(folder)
    return str(folder)
