"""Score the table `guidance` against labelled calls. Only figures of the whole company and of named metrics count."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args

from finsig.calls.vocabulary import Measure, Metric, Revision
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
        metric, measure, year, quarter, low, high = (row[name] for name in cls._fields)
        return cls(
            _one_of(metric, Metric),
            _one_of(measure, Measure),
            *(None if number is None else int(number) for number in (year, quarter)),
            *(None if bound is None else float(f"{float(bound):.5g}") for bound in (low, high)),
        )


def _one_of(word: object, choices: object) -> str:
    if (plain := str(word).strip().lower()) not in get_args(choices):
        raise ValueError(f"{word!r} is none of {', '.join(get_args(choices))}")
    return plain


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
        headlines = _parsed(folder / HEADLINES, lambda line: (line["call_id"], Key.of(line)))
        whole_calls = _parsed(folder / WHOLE_CALLS, lambda line: (line["call_id"], _revisions(line["guidance"])))
        labels = cls(list(headlines), dict(whole_calls))
        if not labels.call_ids:
            raise FinsigError(f"{folder} is no folder with labels in {HEADLINES} or {WHOLE_CALLS}")
        return labels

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
        except (json.JSONDecodeError, TypeError):
            raise FinsigError(f"{path}, line {number}: it is no JSON object with labels of guidance") from None
        except (ValueError, OverflowError) as error:
            raise FinsigError(f"{path}, line {number}: {error}") from None


def _revisions(rows: Iterable[Row]) -> Revisions:
    return {Key.of(row): row.get("revision") and _one_of(row["revision"], Revision) for row in rows}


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
