"""A file of labelled filings: for each, the stories that an analyst would tell, and the sentences that state events."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path

from dateutil.parser import parse
from pydantic import BaseModel, Field, ValidationError, field_validator

from finsig.errors import FinsigError
from finsig.filings.items import MDNA
from finsig.filings.vocabulary import Event, StoryKind
from finsig.text.decoding import decode

_HASH = re.compile(r"#[0-9a-f]{12}")
_READINGS = ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 2)))  # noqa: DTZ001
"""Month first and day first. Their defaults differ, so a date that lacks a part gives two readings too."""
_LARGEST_FILE = 200_000_000
_SAME_CUT = 0.6
"""A label names a sentence if one holds the other, and the shorter has this share of the longer's letters."""


class LabelledStory(BaseModel):
    grade: int = Field(ge=2, le=3)
    """3 is a story that a reader must know, and 2 is worth a line."""
    tell: list[str] = Field(min_length=1)
    detail: list[str] = []
    kind: StoryKind | None = None


class LabelledFiling(BaseModel):
    cik: int = Field(gt=0)
    period_end: date
    item: str = MDNA.number
    stories: list[LabelledStory]
    events: dict[Event, list[str]] = {}
    gravity: int | None = Field(None, ge=1, le=5)
    """How eventful the year was, from dull to a crisis."""

    @field_validator("item", mode="before")
    @classmethod
    def _as_item(cls, item: object) -> str:
        return str(item).strip().upper()

    @field_validator("period_end", mode="before")
    @classmethod
    def _as_date(cls, value: object) -> object:
        """Any spelling will do, if the day cannot be taken for the month."""
        if not isinstance(value, str):
            return value
        is_year_first = re.match(r"\s*\d{4}", value) is not None
        readings = {
            parse(value, dayfirst=first and not is_year_first, default=base).date() for first, base in _READINGS
        }
        if len(readings) > 1:
            raise ValueError(f"{value!r} may be more than one day: write it as YYYY-MM-DD")
        return readings.pop()

    @property
    def key(self) -> str:
        return f"{self.cik}/{self.period_end}/{self.item}"


def read_labels(path: Path) -> list[LabelledFiling]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise FinsigError(f"{path} is over the limit of {_LARGEST_FILE // 10**6} MB for labels")
        lines = decode(path.read_bytes()).split("\n")
    except OSError as error:
        raise FinsigError(f"cannot read the labels in {path}: {error.strerror}") from None
    filings: dict[str, LabelledFiling] = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            filing = _parse(line, f"{path}, line {number}")
            if filings.setdefault(filing.key, filing) is not filing:
                raise FinsigError(f"{path}, line {number}: {filing.key} is labelled twice")
    if not any(filing.stories for filing in filings.values()):
        raise FinsigError(f"{path} holds no labelled story")
    return list(filings.values())


def _parse(line: str, place: str) -> LabelledFiling:
    try:
        return LabelledFiling.model_validate_json(line)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        field = ".".join(map(str, error["loc"])) or "each line must be one filing's JSON object"
        raise FinsigError(f"{place}: {field}: {error['msg']}") from None


def hashed(sentence: str) -> str:
    """A name for a sentence that does not give its text away. Case, spacing and punctuation do not matter."""
    return f"#{hashlib.sha256(_bare(sentence).encode()).hexdigest()[:12]}"


def _bare(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


class Sentences:
    """Finds the sentences that a label names, by their text or by their hash."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._bare, self._hashes = list(map(_bare, texts)), list(map(hashed, texts))

    def named_by(self, labels: Iterable[str]) -> list[int]:
        return sorted({index for label in labels for index in self._find(label)})

    def _find(self, label: str) -> list[int]:
        if _HASH.fullmatch(label):
            return [index for index, own in enumerate(self._hashes) if own == label]
        wanted = _bare(label)
        return [
            index
            for index, own in enumerate(self._bare)
            if _SAME_CUT * len(own) <= len(wanted) <= len(own) / _SAME_CUT and (own in wanted or wanted in own)
        ]
