"""Labelled pairs: FINAL's format, and e-SNLI as JSON Lines or as its original CSVs."""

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
    """For each word of the target, the share of readers who marked it. NaN where it has no label."""


@dataclass(frozen=True)
class LabelledPair(PairExample):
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
    if strangers := sorted(set(keywords) - set(target)):
        raise FinsigError(f"{record.place}: the keyword {strangers[0]!r} is not in wordsB")
    name = next((name for name in ("probs", "labels") if fields.get(name) is not None), None)
    labels = _per_word(fields[name], name, record) if name else [word in keywords for word in target]
    relation = _RELATIONS.get(str(fields.get("type")))
    return LabelledPair(record.pair, np.array(labels, dtype=np.float32), str(record.id), keywords, relation)


def _per_word(values: Any, name: str, record: PairRecord) -> list[float]:
    """The target's values. FINAL has one for each of [CLS] wordsA [SEP] wordsB [SEP], e-SNLI none for those marks."""
    before, words = map(len, record.pair)
    spans = {words: slice(None), before + words: slice(before, None), before + words + 3: slice(before + 2, -1)}
    if not isinstance(values, list) or len(values) not in spans:
        raise FinsigError(f"{record.place}: {name} must have {before + words + 3} numbers, or one for each of wordsB")
    own = values[spans[len(values)]]
    if not all(isinstance(value, int | float) and 0 <= value <= 1 for value in own):
        raise FinsigError(f"{record.place}: {name} must be from 0 to 1 for each of wordsB")
    return own


def _from_csv(path: Path) -> Iterator[LabelledPair]:
    """The contradictions. The rationale is the *starred* words, as e-SNLI's README says to read it."""
    for line, row in read_csv(path, _ESNLI_COLUMNS):
        label, premise, marked = (row[name] for name in _ESNLI_COLUMNS)
        # Splitting at the stars puts the starred stretches at the odd places.
        parts = [(word, at % 2) for at, part in enumerate(marked.split("*")) for word in _ESNLI_WORD.findall(part)]
        if label.strip().lower() == "contradiction" and parts:
            words, labels = [word for word, _ in parts], [starred and word[0].isalnum() for word, starred in parts]
            keywords = [word for word, starred in zip(words, labels, strict=True) if starred]
            pair = WordPair(_ESNLI_WORD.findall(premise), words)
            yield LabelledPair(pair, np.array(labels, dtype=np.float32), str(line), keywords)
