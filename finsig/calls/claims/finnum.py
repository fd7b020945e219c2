"""Claim detection, scored on FinNum-3 (Chen et al. 2022), whose organisers marked numerals as in or out of a claim."""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from finsig.calls.claims.detect import DETECTORS
from finsig.calls.speaking import spoken_sentences
from finsig.errors import FinsigError
from finsig.text.decoding import read_text


class LabelledSentence(NamedTuple):
    sentence: str
    is_claim: bool
    held_out: bool
    """Whether the sentence's paragraph is in the half of the data that the rules were not written against."""


def read_finnum(path: Path) -> list[LabelledSentence]:
    """Return the sentences that hold a marked numeral. A sentence is a claim if any of its numerals is in a claim."""
    numerals = defaultdict(list)
    try:
        for row in json.loads(read_text(path)):
            numerals[row["paragraph"]].append((int(row["offset_start"]), bool(int(row["claim"]))))
    except (ValueError, KeyError, TypeError):
        raise FinsigError(f"{path} is not FinNum-3's JSON: a list with paragraph, offset_start and claim") from None
    labelled = []
    for paragraph, marks in numerals.items():
        for start, end in spoken_sentences(paragraph):
            if verdicts := [is_claim for offset, is_claim in marks if start <= offset < end]:
                labelled.append(
                    LabelledSentence(paragraph[start:end], any(verdicts), zlib.crc32(paragraph.encode()) % 2 == 1)
                )
    return labelled


def scores(detector: Callable[[str], bool], labelled: Sequence[LabelledSentence]) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    detected = [example for example in labelled if detector(example.sentence)]
    correct, claims = sum(example.is_claim for example in detected), sum(example.is_claim for example in labelled)
    return correct / max(1, len(detected)), correct / max(1, claims), 2 * correct / max(1, len(detected) + claims)


def evaluate(path: Path) -> list[tuple[str, str, int, float, float, float]]:
    """For each half of the sentences and each recipe: the number of sentences, precision, recall and F1."""
    sentences = read_finnum(path)
    halves = {
        name: [row for row in sentences if row.held_out == (name == "held out")] for name in ("tuning", "held out")
    }
    return [
        (name, recipe, len(half), *scores(detector, half))
        for name, half in halves.items()
        for recipe, detector in DETECTORS.items()
    ]
