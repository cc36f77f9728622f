"""A public encoder kept inside a model folder, which then needs no network."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import transformers
from tokenizers import Tokenizer

from deadpan.features.pretrained import Encoder, Pretrained, quieten_transformers
from deadpan.models.manifest import BUNDLED_FILES
from deadpan.models.networks import pack_weights, unpack_weights

_SETTINGS_FILE, _TOKENIZER_FILE, _WEIGHTS_FILE = BUNDLED_FILES


class _Bundled:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    @cached_property
    def version(self) -> str:
        return " ".join(hashlib.sha256(self._files[name]).hexdigest() for name in BUNDLED_FILES)

    def load(self) -> tuple[Any, Any]:
        quieten_transformers()
        settings = json.loads(self._files[_SETTINGS_FILE])
        config = transformers.AutoConfig.for_model(**settings["model"])
        model_class: Any = transformers.MODEL_MAPPING[type(config)]
        model = model_class.from_pretrained(
            None, config=config, state_dict=unpack_weights(self._files[_WEIGHTS_FILE]), attn_implementation="eager"
        )
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=Tokenizer.from_buffer(self._files[_TOKENIZER_FILE]),
            pad_token=settings["pad_token"],
            model_input_names=settings["inputs"],
        )
        return model, tokenizer


def encoder_of(options: Mapping[str, Any], files: Mapping[str, bytes]) -> Encoder:
    """The one that a model's options name: from its own files if they hold it."""
    return _Bundled(files) if _WEIGHTS_FILE in files else Pretrained(*options["encoder"])


def bundle(encoder: Encoder) -> dict[str, bytes]:
    model, tokenizer = encoder.load()
    settings = {
        "model": {name: value for name, value in model.config.to_dict().items() if not name.startswith("_")},
        "pad_token": tokenizer.pad_token,
        "inputs": tokenizer.model_input_names,
    }
    return {
        _SETTINGS_FILE: json.dumps(settings, indent=2).encode(),
        _TOKENIZER_FILE: tokenizer.backend_tokenizer.to_str().encode(),
        _WEIGHTS_FILE: pack_weights(model.state_dict()),
    }
