"""Read pairs from JSON Lines that have the keys of the FINAL data set."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finsig.errors import FinsigError
from finsig.filings.highlight.highlighter import WordPair
from finsig.text.decoding import read_text

MAX_WORDS = 50_000


@dataclass(frozen=True)
class PairRecord:
    id: Any
    pair: WordPair
    fields: dict[str, Any]
    """The line's whole JSON object, with its keys in lower case."""
    place: str
    """The file and the line number, for error messages."""


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each line's number and its JSON object, with the keys in lower case."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            try:
                parsed = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise FinsigError(f"{path}, line {number}: not JSON, with one object a line ({error})") from None
            if not isinstance(parsed, dict):
                raise FinsigError(f"{path}, line {number}: each line must be one object")
            yield number, {name.strip().lower(): value for name, value in parsed.items()}


def read_records(path: Path, needs_id: bool = True) -> Iterator[PairRecord]:
    """Yield the file's pairs. Unless `needs_id` is set, a pair without an id gets its line number as its id."""
    for number, fields in read_objects(path):
        yield _record(fields if needs_id else {"id": number} | fields, f"{path}, line {number}")


def _record(fields: dict[str, Any], place: str) -> PairRecord:
    if "id" not in fields:
        raise FinsigError(f"{place}: id is missing")
    for name in ("wordsA", "wordsB"):
        words = fields.get(name.lower())
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise FinsigError(f"{place}: {name} must be a list of strings")
        if len(words) > MAX_WORDS:
            raise FinsigError(f"{place}: {name} has {len(words):,} words, over the limit of {MAX_WORDS:,}")
    return PairRecord(fields["id"], WordPair(fields["wordsa"], fields["wordsb"]), fields, place)
