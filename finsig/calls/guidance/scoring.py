"""Score the table `guidance` against labelled calls. Only figures of the whole company and of named metrics count."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from finsig.errors import FinsigError
from finsig.lake.schema import Row
from finsig.text.decoding import read_text

T = TypeVar("T")

HEADLINES, WHOLE_CALLS = "reuters.jsonl", "whole-calls.jsonl"


class Key(NamedTuple):
    """All of these must be right for a figure to be right."""

    metric: str
    measure: str
    target_year: int | None
    target_quarter: int | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, row: Row) -> "Key":
        *names, low, high = (row[name] for name in cls._fields)
        return cls(*names, *(None if bound is None else float(f"{bound:.5g}") for bound in (low, high)))


Revisions = dict[Key, str | None]


class Score(NamedTuple):
    measure: str
    right: int
    of: int


class Labels(NamedTuple):
    headlines: list[tuple[str, Key]]
    whole_calls: dict[str, Revisions]

    @classmethod
    def read(cls, folder: Path) -> "Labels":
        if not any((folder / name).is_file() for name in (HEADLINES, WHOLE_CALLS)):
            raise FinsigError(f"{folder} is no folder with {HEADLINES} or {WHOLE_CALLS}")
        headlines = _parsed(folder / HEADLINES, lambda line: (line["call_id"], Key.of(line)))
        whole_calls = _parsed(folder / WHOLE_CALLS, lambda line: (line["call_id"], _revisions(line["guidance"])))
        return cls(list(headlines), dict(whole_calls))

    @property
    def call_ids(self) -> set[str]:
        return {call_id for call_id, _ in self.headlines} | self.whole_calls.keys()


def _parsed(path: Path, parse: Callable[[Any], T]) -> Iterator[T]:
    for number, line in enumerate(read_text(path).split("\n") if path.is_file() else (), 1):
        try:
            if line.strip():
                yield parse(json.loads(line))
        except KeyError as missing:
            raise FinsigError(f"{path}, line {number}: it has no {missing}") from None
        except (ValueError, TypeError):
            raise FinsigError(f"{path}, line {number}: it is no JSON object with labels of guidance") from None


def _revisions(rows: Iterable[Row]) -> Revisions:
    return {Key.of(row): row.get("revision") for row in rows}


def scores(labels: Labels, rows: Iterable[Row]) -> list[Score]:
    found: Mapping[str, Revisions] = defaultdict(dict)
    for row in rows:
        if row["scope"] is None and row["metric"] not in (None, "other") and (row["low"], row["high"]) != (None, None):
            found[row["call_id"]][Key.of(row)] = row["revision"]
    # Most headlines name no year.
    hits = sum(
        any(key == wanted._replace(target_year=wanted.target_year or key.target_year) for key in found[call_id])
        for call_id, wanted in labels.headlines
    )
    calls = [(gold, found[call_id]) for call_id, gold in labels.whole_calls.items()]
    right = [(gold[key], own[key]) for gold, own in calls for key in gold.keys() & own.keys()]
    stated = [wanted == given for wanted, given in right if wanted]
    return [
        Score("reuters", hits, len(labels.headlines)),
        Score("precision", len(right), sum(len(own) for _, own in calls)),
        Score("recall", len(right), sum(len(gold) for gold, _ in calls)),
        Score("revision", sum(stated), len(stated)),
    ]
