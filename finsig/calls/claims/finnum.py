"""Claim detection, scored on FinNum-3 (Chen et al. 2022), whose organisers marked numerals as in or out of a claim."""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from finsig.errors import FinsigError
from finsig.text.decoding import read_text
from finsig.text.sentences import sentences


class Labelled(NamedTuple):
    sentence: str
    is_claim: bool
    held_out: bool
    """Its paragraph is in the half that the rules were not written against."""


def read_finnum(path: Path) -> list[Labelled]:
    """The sentences that hold a marked numeral. One is a claim if any of its numerals is in one."""
    numerals = defaultdict(list)
    try:
        for row in json.loads(read_text(path)):
            numerals[row["paragraph"]].append((int(row["offset_start"]), bool(int(row["claim"]))))
    except (ValueError, KeyError, TypeError):
        raise FinsigError(f"{path} is not FinNum-3's JSON: a list with paragraph, offset_start and claim") from None
    labelled = []
    for paragraph, marks in numerals.items():
        for start, end in sentences(paragraph, 0, len(paragraph)):
            if verdicts := [is_claim for offset, is_claim in marks if start <= offset < end]:
                labelled.append(Labelled(paragraph[start:end], any(verdicts), zlib.crc32(paragraph.encode()) % 2 == 1))
    return labelled


def scores(detector: Callable[[str], bool], labelled: Sequence[Labelled]) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    found = [one for one in labelled if detector(one.sentence)]
    right, claims = sum(one.is_claim for one in found), sum(one.is_claim for one in labelled)
    return right / max(1, len(found)), right / max(1, claims), 2 * right / max(1, len(found) + claims)
