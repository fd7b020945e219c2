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
        """Read the dictionary's CSV.

        The column of a category holds the year in which the word was added to it, negated if the word was later
        removed.
        """
        categories: dict[str, set[str]] = {"positive": set(), "negative": set()}
        for line, row in read_csv(path, ["word", *categories]):
            for category, words in categories.items():
                try:
                    entered = float(row[category].strip().replace(",", "") or 0)
                    # A larger number comes from a row of totals.
                    if 0 < entered < 3000 and (word := row["word"].strip().lower()):
                        words.add(word)
                except ValueError:
                    raise FinsigError(
                        f"{path}, line {line}: {category} is {row[category]!r}, not a year or 0"
                    ) from None
        if not all(categories.values()):
            raise FinsigError(f"{path} needs both positive and negative words")
        return cls(frozenset(categories["positive"]), frozenset(categories["negative"]))

    @cached_property
    def digest(self) -> str:
        return fingerprint(sorted(self.positive), sorted(self.negative))

    def of(self, words: Sequence[str]) -> float | None:
        return sum((word in self.positive) - (word in self.negative) for word in words) / len(words) if words else None
