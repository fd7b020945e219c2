"""One guided figure, or one withdrawal, as a call states it."""

import re
from dataclasses import dataclass, fields
from functools import cached_property

from finsig.calls.vocabulary import Basis, Measure, Metric, Revision
from finsig.lake.schema import Row
from finsig.text.lexicon import word_set

Bounds = tuple[float | None, float | None]
UNNAMED = "unnamed"
"""The scope of a figure that is for a part of the company, if the part's name cannot be told."""
_UNTELLING = word_set("the our total net expense expenses segment business division growth and adjusted non gaap")


@dataclass(frozen=True)
class Guided:
    paragraph_id: int
    start: int
    end: int
    text: str
    target_year: int | None
    target_quarter: int | None
    metric: Metric | None = None
    metric_text: str | None = None
    measure: Measure | None = None
    basis: Basis | None = None
    scope: str | None = None
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    certainty: float = 1
    """The probability that the words are guidance, for this scope, metric and period."""
    revision: Revision | None = None
    revision_certainty: float = 0
    prior_low: float | None = None
    prior_high: float | None = None

    @classmethod
    def of(cls, row: Row) -> "Guided":
        return cls(*(row[field.name] for field in fields(cls)))

    @property
    def is_identified(self) -> bool:
        return None not in (self.metric, self.target_year) and self.scope != UNNAMED

    @property
    def prior_bounds(self) -> Bounds:
        return self.prior_low, self.prior_high

    @property
    def target(self) -> tuple[int | None, int | None]:
        return self.target_year, self.target_quarter

    @property
    def bounds(self) -> Bounds:
        return self.low, self.high

    @cached_property
    def subject(self) -> tuple[object, ...]:
        """What is guided, apart from its basis and its measure."""
        words = _telling_words(self.metric_text or "") if self.metric == "other" else None
        return self.metric, words, self.scope and _telling_words(self.scope), self.target


def _telling_words(name: str) -> frozenset[str]:
    words = {word.removesuffix("s") for word in re.findall(r"[\w&]+", name.lower()) if word not in _UNTELLING}
    return frozenset(words or [name.lower()])
