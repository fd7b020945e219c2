"""The positive and negative words of the Loughran-McDonald dictionary, which users bring."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from finsig.errors import FinsigError
from finsig.text.csv_files import read_csv
from finsig.text.hashing import fingerprint


@dataclass(frozen=True)
class Tone:
    positive: frozenset[str]
    negative: frozenset[str]

    @classmethod
    def read(cls, path: Path) -> "Tone":
        """A category's column holds the year in which the word entered it, negative if it has since left."""
        listed: dict[str, set[str]] = {"positive": set(), "negative": set()}
        for line, row in read_csv(path, ["word", *listed]):
            for name, words in listed.items():
                try:
                    entered = float(row[name].strip().replace(",", "") or 0)
                    if 0 < entered < 3000 and (word := row["word"].strip().lower()):  # More is a row of totals.
                        words.add(word)
                except ValueError:
                    raise FinsigError(f"{path}, line {line}: {name} is {row[name]!r}, not a year or 0") from None
        if not all(listed.values()):
            raise FinsigError(f"{path} needs both positive and negative words")
        return cls(frozenset(listed["positive"]), frozenset(listed["negative"]))

    @cached_property
    def digest(self) -> str:
        return fingerprint(sorted(self.positive), sorted(self.negative))

    def of(self, words: Sequence[str]) -> float | None:
        return sum((word in self.positive) - (word in self.negative) for word in words) / len(words) if words else None
