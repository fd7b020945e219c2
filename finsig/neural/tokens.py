"""Two lists of words as one input of an encoder: `[CLS] first [SEP] second [SEP]`, or its own equivalent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

NO_WORD = -1


@dataclass(frozen=True)
class PairTokens:
    ids: np.ndarray
    types: np.ndarray
    words: np.ndarray
    """The word that each piece belongs to, counting through both lists. `NO_WORD` for a special token."""

    def __len__(self) -> int:
        return len(self.ids)


class PairTokenizer:
    """Every word gets at least one piece, and none is cut off. Each distinct word is tokenised once."""

    def __init__(self, tokenizer: Any, max_length: int) -> None:
        self._tokenizer = tokenizer
        self._of_word = lru_cache(maxsize=500_000)(self._tokenize)
        sample = tokenizer("a", "a", return_token_type_ids=True)
        self._template = list(zip(sample.sequence_ids(), sample["input_ids"], sample["token_type_ids"], strict=True))
        self.capacity = max_length - len(self._template)
        """The most words, and pieces, of both lists together."""

    def __call__(self, first: Sequence[str], second: Sequence[str]) -> PairTokens:
        words = [self._of_word(word) for word in (*first, *second)]
        # Where the pieces do not fit, the words with the most, such as web addresses, lose their last ones.
        most = 16
        while most > 1 and sum(min(len(word), most) for word in words) > self.capacity:
            most -= 1
        spans = {0: range(len(first)), 1: range(len(first), len(words))}
        rows: list[tuple[int, int, int]] = []
        for side, special, kind in self._template:
            if side is None:
                rows.append((special, kind, NO_WORD))
            else:
                rows += [(piece, kind, at) for at in spans.pop(side, ()) for piece in words[at][:most]]
        return PairTokens(*np.array(rows).T)

    def _tokenize(self, word: str) -> list[int]:
        # The space makes a byte-level tokenizer see the start of a word.
        text = f" {word[:100]}".encode(errors="replace").decode()
        return self._tokenizer(text, add_special_tokens=False)["input_ids"] or [self._tokenizer.unk_token_id]


def padded(rows: Sequence[np.ndarray], value: float) -> np.ndarray:
    result = np.full((len(rows), max(map(len, rows))), value, dtype=rows[0].dtype)
    for index, row in enumerate(rows):
        result[index, : len(row)] = row
    return result
