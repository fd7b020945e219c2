"""Pairs in JSON Lines, with the keys of the FINAL data set."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finsig.errors import FinsigError, Unreadable
from finsig.highlight.highlighter import WordPair
from finsig.text.decoding import decode

MAX_WORDS = 50_000


@dataclass(frozen=True)
class Record:
    id: Any
    pair: WordPair
    fields: dict[str, Any]
    """The whole line, with its keys in lower case."""
    place: str


def read_records(path: Path) -> Iterator[Record]:
    try:
        lines = decode(path.read_bytes()).split("\n")
    except (OSError, Unreadable) as error:
        raise FinsigError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield _record(line, f"{path}, line {number}")


def _record(line: str, place: str) -> Record:
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise FinsigError(f"{place}: not JSON, of which each line holds one object ({error})") from None
    if not isinstance(parsed, dict):
        raise FinsigError(f"{place}: each line must be an object with id, wordsA and wordsB")
    fields = {name.strip().lower(): value for name, value in parsed.items()}
    if "id" not in fields:
        raise FinsigError(f"{place}: id is missing")
    for name in ("wordsA", "wordsB"):
        words = fields.get(name.lower())
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise FinsigError(f"{place}: {name} must be a list of strings")
        if len(words) > MAX_WORDS:
            raise FinsigError(f"{place}: {name} has {len(words):,} words, over the limit of {MAX_WORDS:,}")
    return Record(fields["id"], WordPair(fields["wordsa"], fields["wordsb"]), fields, place)
