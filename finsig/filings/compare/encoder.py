"""Sentence-BERT cosines."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from finsig.neural import hub

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_REMEMBERED = 10_000
"""So many vectors are kept, because a report's sentences come again when it is the next report's prior."""


def cosines(name: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The cosine of each pair. Equal texts cost nothing, and no text is encoded twice."""
    texts = {text for pair in pairs if pair[0] != pair[1] for text in pair}
    vectors = load_encoder(name).vectors(texts) if texts else {}
    return [1.0 if a == b else round(float(vectors[a] @ vectors[b]), 5) for a, b in pairs]


@dataclass
class _Encoder:
    tokenizer: "Tokenizer"
    room: int
    """The most tokens that the encoder reads at once."""
    encode: Callable[[list[str]], Iterable[np.ndarray]]
    known: dict[str, np.ndarray] = field(default_factory=dict)

    def vectors(self, texts: set[str]) -> dict[str, np.ndarray]:
        """Unit vectors. A text too long for the encoder is the mean of its windows, so its end counts too."""
        found = {text: self.known.pop(text) for text in texts if text in self.known}
        windows = {text: self._windows(text) for text in sorted(texts - found.keys())}
        encoded = iter(self.encode([window for of_text in windows.values() for window, _ in of_text]))
        for text, of_text in windows.items():
            found[text] = _unit(np.sum([length * _unit(next(encoded)) for _, length in of_text], axis=0))
        self.known = dict([*self.known.items(), *found.items()][-_REMEMBERED:])
        return found

    def _windows(self, text: str) -> list[tuple[str, int]]:
        if len(text) <= self.room:
            return [(text, 1)]
        spans = self.tokenizer.encode(text, add_special_tokens=False).offsets or [(0, 0)]
        windows = (spans[first : first + self.room] for first in range(0, len(spans), self.room))
        return [(text[window[0][0] : window[-1][1]], len(window)) for window in windows]


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


@cache
def load_encoder(name: str) -> _Encoder:
    folder = Path(hub.download(name))
    return _compiled(folder) if _is_mean_of_bert(folder) else _with_torch(folder)


def _compiled(folder: Path) -> _Encoder:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    from finsig.neural.compiled import CompiledBert

    tokenizer = _whole(Tokenizer.from_file(str(folder / "tokenizer.json")))
    bert = CompiledBert(_json(folder / "config.json"), load_file(folder / "model.safetensors"))
    longest = _json(folder / "sentence_bert_config.json")["max_seq_length"]

    def encode(texts: list[str]) -> list[np.ndarray]:
        ids = [encoding.ids[:longest] for encoding in tokenizer.encode_batch_fast(texts)]
        return bert.run(list(map(len, ids)), lambda at: bert.words[ids[at]] + bert.types[0], partial(np.sum, axis=0))

    return _Encoder(tokenizer, longest - 8, encode)


def _with_torch(folder: Path) -> _Encoder:
    from sentence_transformers import SentenceTransformer
    from tokenizers import Tokenizer

    hub.quiet()
    model = SentenceTransformer(str(folder), device="cpu", model_kwargs={"use_safetensors": True})
    tokenizer = _whole(Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str()))
    return _Encoder(tokenizer, (model.max_seq_length or 512) - 8, partial(model.encode, show_progress_bar=False))


def _whole(tokenizer: "Tokenizer") -> "Tokenizer":
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _is_mean_of_bert(folder: Path) -> bool:
    """Whether the model is a plain BERT in fp32 that only averages its last layer, as the default encoder is."""
    from finsig.neural.compiled import can_compile

    config, sentence_config = _json(folder / "config.json"), _json(folder / "sentence_bert_config.json")
    steps = [module["type"].rpartition(".")[2] for module in _json(folder / "modules.json")]
    pooling = _json(folder / "1_Pooling" / "config.json")
    return (
        can_compile(config)
        and config.get("architectures") == ["BertModel"]
        and config.get("dtype", config.get("torch_dtype")) in (None, "float32")
        and steps in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and [mode for mode, is_on in pooling.items() if is_on is True and mode != "include_prompt"]
        == ["pooling_mode_mean_tokens"]
        and sentence_config.get("max_seq_length") is not None
        and not sentence_config.get("do_lower_case")
        and not _json(folder / "config_sentence_transformers.json").get("default_prompt_name")
        and all((folder / file).is_file() for file in ("tokenizer.json", "model.safetensors"))
    )


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
