"""What a brief, a digest or a search has to say, before it is put into a format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from finsig.lake.schema import Row


class Mark(NamedTuple):
    start: int
    end: int
    level: int = 3
    """From 1 to 3, how strongly the words are shaded."""


@dataclass(frozen=True)
class Quote:
    label: str
    text: str
    marks: Sequence[Mark] = ()

    def clipped(self, most: int) -> "Quote":
        """About `most` characters in whole words, among which is the first of the strongest marks."""
        if len(self.text) <= most:
            return self
        focus = max(self.marks, key=lambda mark: mark.level, default=Mark(0, 0))
        start = 0 if focus.end <= most else min(focus.start - most // 3, len(self.text) - most)
        start = self.text.rfind(" ", 0, max(start, 0)) + 1
        end = (self.text + " ").find(" ", min(len(self.text), max(start + most, focus.end)))
        before, after = "… " * (start > 0), " …" * (end < len(self.text))
        shift = len(before) - start
        marks = [Mark(a + shift, min(b, end) + shift, level) for a, b, level in self.marks if start <= a < end]
        return replace(self, text=before + self.text[start:end] + after, marks=marks)

    @property
    def runs(self) -> list[tuple[str, int]]:
        """The text in pieces, each with its level of shading, which is 0 between the marks."""
        runs, done = [], 0
        for start, end, level in self.marks:
            runs += [(self.text[done:start], 0), (self.text[start:end], level)]
            done = end
        return [*runs, (self.text[done:], 0)]


@dataclass(frozen=True)
class Entry:
    title: str
    quotes: Sequence[Quote]
    place: str = ""
    """Where the quoted words stand."""
    address: str = ""
    """Where on the company's page they stand."""
    is_grave: bool = False


class Source(NamedTuple):
    name: str
    url: str | None = None


@dataclass(frozen=True)
class Part:
    title: str
    entries: Sequence[Entry] = ()
    notes: Sequence[str] = ()
    sources: Sequence[Source] = ()
    page: str = ""
    """The company's page in the report."""


@dataclass(frozen=True)
class Sheet:
    title: str
    parts: Sequence[Part] = ()
    notes: Sequence[str] = ()
    """What it covers, or why there is nothing."""
    rows: list[Row] = field(default_factory=list)
    """The same for a program, with whole sentences."""
    footnotes: Sequence[str] = ()
    """What was left out."""

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *self.footnotes]
