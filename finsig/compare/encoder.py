"""Sentence-BERT cosines."""

import json
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from finsig.neural import hub

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_REMEMBERED = 10_000
"""A report's sentences come again as those of the next one's prior."""


def cosines(name: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The cosine of each pair. Equal texts cost nothing, and no text is encoded twice."""
    texts = {text for pair in pairs if pair[0] != pair[1] for text in pair}
    vectors = {text: _vector(name, text) for text in texts}
    return [1.0 if a == b else round(float(vectors[a] @ vectors[b]), 5) for a, b in pairs]


@lru_cache(maxsize=_REMEMBERED)
def _vector(name: str, text: str) -> np.ndarray:
    """A unit vector. A text too long for the encoder is the mean of its windows, so its end counts too."""
    tokenizer, room, encode = _load(name)
    spans = tokenizer.encode(text, add_special_tokens=False).offsets or [(0, 0)]
    windows = [spans[first : first + room] for first in range(0, len(spans), room)]
    vector = np.sum([len(window) * encode(text[window[0][0] : window[-1][1]]) for window in windows], axis=0)
    return vector / np.linalg.norm(vector)


@cache
def _load(name: str) -> tuple["Tokenizer", int, Callable[[str], np.ndarray]]:
    """Its tokenizer, the pieces that it reads at once, and the function from a text to a unit vector."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    from finsig.neural.compiled import CompiledBert

    folder = Path(hub.download(name))
    if not _is_mean_of_bert(folder):
        return _load_with_torch(folder)
    tokenizer = _whole(Tokenizer.from_file(str(folder / "tokenizer.json")))
    bert = CompiledBert(_json(folder / "config.json"), load_file(folder / "model.safetensors"))
    longest = _json(folder / "sentence_bert_config.json")["max_seq_length"]

    def encode(text: str) -> np.ndarray:
        mean = bert.states(bert.words[tokenizer.encode(text).ids[:longest]]).mean(axis=0)
        return mean / np.linalg.norm(mean)

    return tokenizer, longest - 8, encode


def _load_with_torch(folder: Path) -> tuple["Tokenizer", int, Callable[[str], np.ndarray]]:
    from sentence_transformers import SentenceTransformer
    from tokenizers import Tokenizer

    hub.quiet()
    model = SentenceTransformer(str(folder), model_kwargs={"use_safetensors": True})

    def encode(text: str) -> np.ndarray:
        return np.asarray(model.encode(text, normalize_embeddings=True, show_progress_bar=False))

    tokenizer = _whole(Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str()))
    return tokenizer, (model.max_seq_length or 512) - 8, encode


def _whole(tokenizer: "Tokenizer") -> "Tokenizer":
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _is_mean_of_bert(folder: Path) -> bool:
    """The default encoder is: a plain BERT in fp32, whose last layer is averaged and no more."""
    from finsig.neural.compiled import can_compile

    config, own = _json(folder / "config.json"), _json(folder / "sentence_bert_config.json")
    steps = [module["type"].rpartition(".")[2] for module in _json(folder / "modules.json")]
    pooling = _json(folder / "1_Pooling" / "config.json")
    return (
        can_compile(config)
        and config.get("architectures") == ["BertModel"]
        and config.get("dtype", config.get("torch_dtype")) in (None, "float32")
        and steps in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and [mode for mode, is_on in pooling.items() if is_on is True and mode != "include_prompt"]
        == ["pooling_mode_mean_tokens"]
        and own.get("max_seq_length") is not None
        and not own.get("do_lower_case")
        and all((folder / file).is_file() for file in ("tokenizer.json", "model.safetensors"))
    )


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
