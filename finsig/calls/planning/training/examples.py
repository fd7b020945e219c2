"""The lake's claims as examples for planners and writers, split by company or at random."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter

import numpy as np

from finsig.calls import tables
from finsig.calls.claims.terms import PAPER_TERMS
from finsig.calls.history import Call
from finsig.calls.planning.context import CallRows, ClaimContext, indicators
from finsig.calls.subject import TRANSCRIPTS
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.schema import Row, Table
from finsig.neural.judging import is_held_out
from finsig.text.hashing import fingerprint

FEWEST = 10
_MOST_CALLS = 6000
"""The paper's number. Of a larger lake, whole buckets of companies are read until there are so many."""


@dataclass(frozen=True)
class ClaimExample:
    claim: Row
    call: CallRows
    public_by: date

    @property
    def key(self) -> str:
        return f"{self.claim['call_id']}/{self.claim['paragraph_id']}"

    @property
    def context(self) -> ClaimContext:
        return ClaimContext.before(self.claim, self.call)

    def seen(self, with_call: bool) -> ClaimContext:
        return self.context if with_call else ClaimContext.as_in_paper(self.claim)


@dataclass(frozen=True)
class ClaimDataset:
    labels: tuple[str, ...]
    train: list[ClaimExample]
    validation: list[ClaimExample]
    """For thresholds. It comes out of the four fifths that are not the test set."""
    test: list[ClaimExample]

    @property
    def trained_through(self) -> date:
        return max(one.public_by for one in self.train + self.validation)

    @property
    def digest(self) -> str:
        return fingerprint(self.labels, sorted({one.claim["fingerprint"] for one in self.train + self.validation}))

    def truth(self, examples: Sequence[ClaimExample]) -> np.ndarray:
        return indicators([one.claim["terms"] for one in examples], self.labels)

    def cut(self, claims: int | None) -> "ClaimDataset":
        """A sample of so many claims to train on, and of a quarter as many for the thresholds."""
        validation = self.validation[: claims and max(FEWEST, claims // 4)]
        return ClaimDataset(self.labels, self.train[:claims], validation, self.test)

    def require_enough(self, *parts: str) -> None:
        for part in parts:
            if (count := len(getattr(self, part))) < FEWEST:
                raise FinsigError(
                    f"the lake has {count} claims with a premise and a label for the {part} set, and {FEWEST} are "
                    "needed: run `finsig run` on the calls of more companies, or train with --split random"
                )


def load(lake: Lake, label_set: Sequence[str] | str | int, splits: Sequence[str], years: range | None) -> ClaimDataset:
    """The claims that have a premise and at least one label, as in the paper. Each part is in a fixed shuffle.

    A claim that several splits put in different parts is left out.
    """
    parts = defaultdict(list)
    for example in sorted(_read(lake, years), key=lambda one: fingerprint(one.key)):
        if example.claim["premise"] and len(own := {_part(example, split) for split in splits}) == 1:
            parts[own.pop()].append(example)
    if isinstance(label_set, int):
        counts = Counter(term for one in parts["train"] for term in one.claim["terms"])
        label_set = sorted(counts, key=lambda term: (-counts[term], term))[:label_set]
    labels = PAPER_TERMS if label_set == "paper" else tuple(label_set)
    wanted = set(labels)
    labelled = ([one for one in parts[name] if wanted.intersection(one.claim["terms"])] for name in _PARTS)
    return ClaimDataset(labels, *labelled)


_PARTS = ("train", "validation", "test")


def _part(example: ClaimExample, split: str) -> str:
    lot = example.claim["ticker"] if split == "company" else fingerprint("split", example.key)
    if is_held_out(lot):
        return "test"
    return "validation" if zlib.crc32(lot.encode()) // 5 % 6 == 0 else "train"


def _read(lake: Lake, years: range | None) -> list[ClaimExample]:
    examples: list[ClaimExample] = []
    calls_read = 0
    for bucket in range(lake.buckets):
        if calls_read >= _MOST_CALLS:
            break
        paragraphs, claims = (_by_call(lake, table, bucket) for table in (tables.PARAGRAPHS, tables.CLAIMS))
        records: dict[str, CallRows] = {}
        for call in sorted(TRANSCRIPTS.units(lake, bucket), key=lambda call: call.key):
            own = claims.get(call.key, [])
            # While a run is under way, a call's claims may be of its earlier text.
            if call.key in paragraphs and all(_is_of(claim, paragraphs[call.key]) for claim in own):
                earlier = [records[prior.key] for prior in call.priors if prior.key in records]
                record = records[call.key] = CallRows(paragraphs[call.key], own, earlier)
                if years is None or call.year in years:
                    calls_read += 1
                    examples += [ClaimExample(claim, record, _public_by(call)) for claim in own]
    return examples


def _by_call(lake: Lake, table: Table, bucket: int) -> dict[str, list[Row]]:
    rows = (row for partition in lake.partitions(table, bucket) for row in lake.read(table, partition).rows.to_pylist())
    return {call_id: list(own) for call_id, own in groupby(rows, itemgetter("call_id"))}


def _is_of(claim: Row, paragraphs: Sequence[Row]) -> bool:
    return claim["paragraph_id"] < len(paragraphs) and paragraphs[claim["paragraph_id"]]["text"].startswith(
        claim["lead_in"]
    )


def _public_by(call: Call) -> date:
    """An undated call counts as held at the end of the year after its fiscal one."""
    return call.facts.held_on or date(call.year + 1, 12, 31)
