"""Tokenise two lists of words as one encoder input: `[CLS] first [SEP] second [SEP]`, or the encoder's equivalent."""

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
    """For each token, the index of its word in the two lists joined together. A special token has `NO_WORD`."""

    def __len__(self) -> int:
        return len(self.ids)


class PairTokenizer:
    """Gives every word at least one token, so that no word is cut off. Each distinct word is tokenised only once."""

    def __init__(self, tokenizer: Any, max_length: int) -> None:
        self._tokenizer = tokenizer
        self._word_ids = lru_cache(maxsize=500_000)(self._tokenize)
        sample = tokenizer("a", "a", return_token_type_ids=True)
        self._template = list(zip(sample.sequence_ids(), sample["input_ids"], sample["token_type_ids"], strict=True))
        self.capacity = max_length - len(self._template)
        """The most tokens that the two lists may have together, and therefore also the most words."""

    def __call__(self, first: Sequence[str], second: Sequence[str]) -> PairTokens:
        words = [self._word_ids(word) for word in (*first, *second)]
        # If the tokens do not fit, shorten the words that have the most tokens, such as web addresses.
        per_word = 16
        while per_word > 1 and sum(min(len(word), per_word) for word in words) > self.capacity:
            per_word -= 1
        spans = {0: range(len(first)), 1: range(len(first), len(words))}
        rows: list[tuple[int, int, int]] = []
        for side, special_id, type_id in self._template:
            if side is None:
                rows.append((special_id, type_id, NO_WORD))
            else:
                rows += [
                    (token_id, type_id, index) for index in spans.pop(side, ()) for token_id in words[index][:per_word]
                ]
        return PairTokens(*np.array(rows).T)

    def _tokenize(self, word: str) -> list[int]:
        # The space makes a byte-level tokenizer see the start of a word.
        text = f" {word[:100]}".encode(errors="replace").decode()
        return self._tokenizer(text, add_special_tokens=False)["input_ids"] or [self._tokenizer.unk_token_id]


def padded(rows: Sequence[np.ndarray], value: float) -> np.ndarray:
    """Stack the rows, filled up to the longest with `value`.

    This is several times faster than torch's `pad_sequence`.
    """
    result = np.full((len(rows), max(map(len, rows))), value, dtype=rows[0].dtype)
    for index, row in enumerate(rows):
        result[index, : len(row)] = row
    return result
