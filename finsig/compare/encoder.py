"""Sentence-BERT cosines."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from finsig.neural import hub

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_BATCH = 8
"""Texts are sorted by length, so small batches waste the least on padding."""


@cache
def _load(name: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    hub.quiet()
    return SentenceTransformer(hub.download(name), model_kwargs={"use_safetensors": True})


def cosines(name: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The cosine of each pair. Equal texts cost nothing, and no text is encoded twice."""
    texts = sorted({text for pair in pairs if pair[0] != pair[1] for text in pair})
    vectors = dict(zip(texts, _embed(name, texts), strict=True)) if texts else {}
    return [1.0 if a == b else round(float(vectors[a] @ vectors[b]), 5) for a, b in pairs]


def _embed(name: str, texts: Sequence[str]) -> np.ndarray:
    """Unit vectors. A text too long for the encoder is the mean of its windows, so its end counts too."""
    model = _load(name)
    room = (model.max_seq_length or 512) - 8
    offsets = model.tokenizer(list(texts), add_special_tokens=False, return_offsets_mapping=True)
    owners, windows, weights = [], [], []
    for owner, (text, spans) in enumerate(zip(texts, offsets["offset_mapping"], strict=True)):
        for first in range(0, max(1, len(spans)), room):
            window = spans[first : first + room] or [(0, 0)]
            owners.append(owner)
            windows.append(text[window[0][0] : window[-1][1]])
            weights.append(len(window))
    encoded = np.asarray(model.encode(windows, batch_size=_BATCH, show_progress_bar=False))
    vectors = np.zeros((len(texts), encoded.shape[1]))
    np.add.at(vectors, owners, encoded * np.array(weights)[:, None])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
