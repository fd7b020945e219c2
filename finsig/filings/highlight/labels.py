"""Read labelled pairs from files in FINAL's format, or from e-SNLI as JSON Lines or as its original CSVs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from finsig.errors import FinsigError
from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.pair_files import PairRecord, read_records
from finsig.text.csv_files import read_csv

_RELATIONS = {"2": "revised", "1": "mismatched"}
_ESNLI_COLUMNS = ("gold_label", "sentence1", "sentence2_marked_1")
_ESNLI_WORD = re.compile(r"\w+(?:[-']\w+)*|[^\s*]")


@dataclass(frozen=True)
class PairExample:
    pair: WordPair
    labels: np.ndarray
    """For each word of the target, the share of annotators who marked it, or NaN if the word has no label."""


@dataclass(frozen=True)
class LabelledPair(PairExample):
    """An example that was read from a file of labels. Its `keywords` are the target's words that count as marked."""

    id: str
    keywords: list[str]
    relation: str | None = None

    @property
    def company(self) -> str:
        """FINAL's ids start with the company's CIK."""
        return self.id.partition("_")[0]


def read_labels(path: Path) -> list[LabelledPair]:
    pairs = list(_from_csv(path) if path.suffix.lower() == ".csv" else map(_from_record, read_records(path, False)))
    if not any(pair.keywords for pair in pairs):
        raise FinsigError(f"{path} holds no pair with a marked word")
    return pairs


def _from_record(record: PairRecord) -> LabelledPair:
    fields, target = record.fields, record.pair.target
    keywords = fields.get("keywordsb")
    if not isinstance(keywords, list) or not all(isinstance(word, str) for word in keywords):
        raise FinsigError(f"{record.place}: keywordsB must be a list of words")
    if not target:
        raise FinsigError(f"{record.place}: wordsB is empty")
    if missing := sorted(set(keywords) - set(target)):
        raise FinsigError(f"{record.place}: the keyword {missing[0]!r} is not in wordsB")
    name = next((name for name in ("probs", "labels") if fields.get(name) is not None), None)
    labels = _per_word(fields[name], name, record) if name else [word in keywords for word in target]
    relation = _RELATIONS.get(str(fields.get("type")))
    return LabelledPair(record.pair, np.array(labels, dtype=np.float32), str(record.id), keywords, relation)


def _per_word(values: Any, name: str, record: PairRecord) -> list[float]:
    """Return the labels of the target's words, from a list that may also cover the reference.

    FINAL has a value for each item of `[CLS] wordsA [SEP] wordsB [SEP]`. e-SNLI has no values for the special tokens.
    """
    reference_size, target_size = map(len, record.pair)
    spans = {
        target_size: slice(None),
        reference_size + target_size: slice(reference_size, None),
        reference_size + target_size + 3: slice(reference_size + 2, -1),
    }
    if not isinstance(values, list) or len(values) not in spans:
        raise FinsigError(
            f"{record.place}: {name} must have {reference_size + target_size + 3} numbers, or one for each of wordsB"
        )
    labels = values[spans[len(values)]]
    if not all(isinstance(value, int | float) and 0 <= value <= 1 for value in labels):
        raise FinsigError(f"{record.place}: {name} must be from 0 to 1 for each of wordsB")
    return labels


def _from_csv(path: Path) -> Iterator[LabelledPair]:
    """Yield e-SNLI's contradictions. The marked words are the *starred* ones, as e-SNLI's README advises."""
    for line, row in read_csv(path, _ESNLI_COLUMNS):
        label, premise, marked = (row[name] for name in _ESNLI_COLUMNS)
        # After a split at the stars, the starred stretches have the odd indices.
        parts = [
            (word, index % 2) for index, part in enumerate(marked.split("*")) for word in _ESNLI_WORD.findall(part)
        ]
        if label.strip().lower() == "contradiction" and parts:
            words, labels = [word for word, _ in parts], [starred and word[0].isalnum() for word, starred in parts]
            keywords = [word for word, starred in zip(words, labels, strict=True) if starred]
            pair = WordPair(_ESNLI_WORD.findall(premise), words)
            yield LabelledPair(pair, np.array(labels, dtype=np.float32), str(line), keywords)
