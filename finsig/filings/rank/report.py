"""One year's section, with what ranking looks up in it."""

from bisect import bisect
from collections import Counter
from functools import cached_property

from finsig.filings.compare.assurances import assurances
from finsig.filings.compare.outline import Outline
from finsig.filings.compare.wording import Segments
from finsig.filings.rank.events import Candidates
from finsig.text.amounts import Amount, amounts

_ENOUGH_SUMS = 20


class Report(Outline):
    def __init__(self, segments: Segments) -> None:
        super().__init__(segments)
        self.sentences = [" ".join(reading.tokens) for reading in self.readings]
        self.word_counts = Counter(word for words in self.subjects for word in words)
        self.figure_counts = Counter(figure for figures in self.figures for figure in figures)
        self.heading_counts = Counter(heading.letters for heading in self.heading_readings)

    def __len__(self) -> int:
        return len(self.readings)

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates.of(self.readings)

    @cached_property
    def assurances(self) -> set[str]:
        return {name for reading in self.readings for name in assurances(reading)}

    @cached_property
    def sums(self) -> list[float]:
        """The sizes of its sums of money, in order. They show what is large for this company."""
        return sorted(abs(one.value) for reading in self.readings for one in amounts(reading.text) if is_sum(one))

    @cached_property
    def omits_scale(self) -> bool:
        """Whether most of its money has no "million", which then stands once for the whole report."""
        money = [one for reading in self.readings for one in amounts(reading.text) if is_money(one)]
        return len(money) >= _ENOUGH_SUMS and sum(one.scale == 1 for one in money) > 0.6 * len(money)

    def share_below(self, amount: Amount) -> float:
        """The share of the section's sums that the amount equals or exceeds."""
        return bisect(self.sums, abs(amount.value)) / max(1, len(self.sums))


def is_money(amount: Amount) -> bool:
    return amount.unit not in (None, "percent")


def is_sum(amount: Amount) -> bool:
    return amount.scale > 1 or (is_money(amount) and abs(amount.value) >= 10_000)
