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
"""The number of calls in the paper. In a larger lake, whole buckets of companies are read until this is reached."""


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

    def model_input(self, with_call: bool) -> ClaimContext:
        """Return all that was said before the claim or, without the call, the whole premise as in the paper."""
        return self.context if with_call else ClaimContext.as_in_paper(self.claim)


@dataclass(frozen=True)
class ClaimDataset:
    labels: tuple[str, ...]
    train: list[ClaimExample]
    validation: list[ClaimExample]
    """The examples on which thresholds are tuned. They come from the four fifths that are not the test set."""
    test: list[ClaimExample]

    @property
    def trained_through(self) -> date:
        return max(example.public_by for example in self.train + self.validation)

    @property
    def digest(self) -> str:
        return fingerprint(
            self.labels, sorted({example.claim["fingerprint"] for example in self.train + self.validation})
        )

    def truth(self, examples: Sequence[ClaimExample]) -> np.ndarray:
        return indicators([example.claim["terms"] for example in examples], self.labels)

    def cut(self, claims: int | None) -> "ClaimDataset":
        """Keep at most `claims` examples to train on, and a quarter as many for validation. None keeps them all."""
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
    """Load the claims that have a premise and at least one label, as the paper does.

    The training, validation and test sets are each shuffled in a fixed order. If `splits` names several ways to split,
    a claim that they put in different sets is left out.
    """
    parts = defaultdict(list)
    for example in sorted(_read(lake, years), key=lambda example: fingerprint(example.key)):
        if example.claim["premise"] and len(assigned := {_part(example, split) for split in splits}) == 1:
            parts[assigned.pop()].append(example)
    if isinstance(label_set, int):
        counts = Counter(term for example in parts["train"] for term in example.claim["terms"])
        label_set = sorted(counts, key=lambda term: (-counts[term], term))[:label_set]
    labels = PAPER_TERMS if label_set == "paper" else tuple(label_set)
    wanted = set(labels)
    labelled = ([example for example in parts[name] if wanted.intersection(example.claim["terms"])] for name in _PARTS)
    return ClaimDataset(labels, *labelled)


_PARTS = ("train", "validation", "test")


def _part(example: ClaimExample, split: str) -> str:
    split_key = example.claim["ticker"] if split == "company" else fingerprint("split", example.key)
    if is_held_out(split_key):
        return "test"
    return "validation" if zlib.crc32(split_key.encode()) // 5 % 6 == 0 else "train"


def _read(lake: Lake, years: range | None) -> list[ClaimExample]:
    examples: list[ClaimExample] = []
    calls_read = 0
    for bucket in range(lake.buckets):
        if calls_read >= _MOST_CALLS:
            break
        paragraphs, claims = (_by_call(lake, table, bucket) for table in (tables.PARAGRAPHS, tables.CLAIMS))
        rows_by_call: dict[str, CallRows] = {}
        for call in sorted(TRANSCRIPTS.units(lake, bucket, None), key=lambda call: call.key):
            call_claims = claims.get(call.key, [])
            # While a run is under way, a call's claims may still come from an earlier version of its text.
            if call.key in paragraphs and all(
                _matches_paragraphs(claim, paragraphs[call.key]) for claim in call_claims
            ):
                earlier = [rows_by_call[prior.key] for prior in call.priors if prior.key in rows_by_call]
                rows = rows_by_call[call.key] = CallRows(paragraphs[call.key], call_claims, earlier)
                if years is None or call.year in years:
                    calls_read += 1
                    examples += [ClaimExample(claim, rows, _public_by(call)) for claim in call_claims]
    return examples


def _by_call(lake: Lake, table: Table, bucket: int) -> dict[str, list[Row]]:
    rows = (row for partition in lake.partitions(table, bucket) for row in lake.read(table, partition).rows.to_pylist())
    return {call_id: list(call_rows) for call_id, call_rows in groupby(rows, itemgetter("call_id"))}


def _matches_paragraphs(claim: Row, paragraphs: Sequence[Row]) -> bool:
    return claim["paragraph_id"] < len(paragraphs) and paragraphs[claim["paragraph_id"]]["text"].startswith(
        claim["lead_in"]
    )


def _public_by(call: Call) -> date:
    """Return the date of the call. An undated call counts as held at the end of the year after its fiscal year."""
    return call.facts.held_on or date(call.year + 1, 12, 31)
