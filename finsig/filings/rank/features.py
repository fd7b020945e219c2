"""The numbers by which the ranker tells a company-level result from a minor line, and this year's news from last's."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from finsig.filings.compare.change import Change
from finsig.filings.compare.wording import Reading
from finsig.filings.rank import terms, wordings
from finsig.filings.rank.evidence import Evidence
from finsig.filings.rank.report import Report, is_sum
from finsig.filings.vocabulary import BOILERPLATE, EARLIER_YEAR, FOOTNOTE, SIGNAL_KINDS
from finsig.text.amounts import Amount, amounts

Features = Iterator[tuple[str, float]]
_RULES = ("negation", "direction", "less certain", "amount", "deadline", "assurance", "bad news", "a large charge")
_ABSENT = -9.0


class Describer:
    """Describes the signals that stand in one report: this year's, or last year's for those that were removed."""

    def __init__(self, own: Report, other: Report, fiscal_year: int) -> None:
        self._own, self._other, self._fiscal_year = own, other, fiscal_year
        self._large_sum = own.sums[int(0.9 * len(own.sums))] if own.sums else 0
        self._risks = sum(not wordings.HYPOTHETICAL.isdisjoint(one.tokens) for one in own.readings) / max(1, len(own))
        self._under_heading = [0] * len(own)
        self._earlier_headings = [0] * len(own)
        uses = Counter[str]()
        for heading, run in groupby(range(len(own)), key=lambda index: own.heading_readings[index].letters):
            for place, index in enumerate(run):
                self._under_heading[index], self._earlier_headings[index] = place, uses[heading]
            uses[heading] += 1

    def features(self, index: int, change: Change, evidence: Evidence) -> dict[str, float]:
        reading = self._own.readings[index]
        return {
            "change": SIGNAL_KINDS.index(change.change),
            **dict(self._of_place(index)),
            **dict(self._of_words(index, change)),
            **dict(self._of_years(reading, self._own.heading_readings[index])),
            **dict(self._of_amounts(index, amounts(reading.text))),
            **dict(_of_evidence(evidence)),
        }

    def terms(self, index: int, change: Change, evidence: Evidence) -> list[str]:
        reading, heading = self._own.readings[index], self._own.heading_readings[index]
        words = reading.outline
        if change.change == "removed":
            return terms.marked("removed", ["", *words])
        years = (str(max(-2, min(2, year - self._fiscal_year))) for year in reading.years)
        sums = (abs(amount.value) for amount in amounts(reading.text) if is_sum(amount))
        return [
            *terms.with_bigrams(words),
            *terms.marked("opens", words[:5]),
            *terms.marked("heading", [heading.letters, *heading.outline]),
            *terms.marked("added", words if change.change == "new" else evidence.added),
            *terms.marked("year", years),
            *terms.marked(f"size {round(2 * self._size(max(sums, default=0)))}", words[:8]),
        ]

    def _of_place(self, index: int) -> Features:
        heading = self._own.heading_readings[index].letters
        yield "place", index / len(self._own)
        yield "index", index
        yield "length of the section", len(self._own)
        yield "share of risks in the section", self._risks
        yield "place under the heading", self._under_heading[index]
        yield "sentences under the heading", self._own.heading_counts[heading]
        yield "earlier uses of the heading", self._earlier_headings[index]
        yield "heading is new", heading not in self._other.heading_counts

    def _of_words(self, index: int, change: Change) -> Features:
        reading, subject = self._own.readings[index], self._own.subjects[index]
        own, other = self._own.word_counts, self._other.word_counts
        unseen = [own[word] for word in subject if word not in other]
        surges = sorted(math.log((own[word] + 1) / (other[word] + 1)) for word in subject) or [0]
        yield "words", len(reading.outline)
        yield "unseen words", len(unseen)
        yield "share of unseen words", len(unseen) / max(1, len(subject))
        yield "uses of an unseen word", max(unseen, default=0)
        yield "greatest surge of a word", surges[-1]
        yield "mean surge of its words", sum(surges) / len(surges)
        yield "mean use of its words", sum(math.log(own[word]) for word in sorted(subject)) / max(1, len(subject))
        yield "capitals", sum(word[0].isupper() for word in reading.text.split()[1:])
        yield "is a whole sentence", reading.text.endswith(".") and reading.text[0].isupper()
        yield "leans on the one before", not wordings.BACK_REFERENCES.isdisjoint(reading.tokens[:1])
        yield "is hypothetical", len(wordings.HYPOTHETICAL.intersection(reading.tokens))
        yield "is an outlook", len(wordings.OUTLOOK.intersection(reading.tokens))
        is_paired = change.segment_id is not None and change.prior_segment_id is not None
        earlier = self._other.subjects[change.prior_segment_id or 0] if is_paired else set()
        yield "share of its words that stayed", len(subject & earlier) / max(1, len(subject))
        yield "words dropped", len(earlier - subject) if change.change == "reworded" else 0

    def _of_years(self, reading: Reading, heading: Reading) -> Features:
        years = [year - self._fiscal_year for year in reading.years]
        yield "latest year", max(years, default=_ABSENT)
        yield "earliest year", min(years, default=_ABSENT)
        yield "first year", years[0] if years else _ABSENT
        yield "year of the heading", max(heading.years) - self._fiscal_year if heading.years else _ABSENT
        yield "names a month", any(date.month for date in reading.dates)

    def _of_amounts(self, index: int, found: list[Amount]) -> Features:
        sums = [amount for amount in found if is_sum(amount) and amount.value]
        percents = [amount for amount in found if amount.unit == "percent"]
        moves = [amount for amount in sums if amount.movement]
        levels = [abs(amount.value) for amount in sums if not amount.movement]
        yield "amounts", len(found)
        yield "sums", len(sums)
        yield "percentages", len(percents)
        yield "largest sum", self._size(max((abs(amount.value) for amount in sums), default=0))
        yield "first sum", self._size(abs(sums[0].value) if sums else 0)
        yield "largest move", self._size(max((abs(amount.value) for amount in moves), default=0))
        yield "rank of the largest sum", max(map(self._own.share_below, sums), default=_ABSENT)
        yield "largest percentage", max((abs(amount.value) for amount in percents), default=_ABSENT)
        yield "first growth", next((abs(amount.value) for amount in percents if amount.movement), _ABSENT)
        yield "direction", next((amount.movement or amount.outcome for amount in found), 0)
        yield "swing of two levels", abs(math.log10(levels[0] / levels[1])) if len(levels) > 1 else _ABSENT
        yield "gap of two levels", self._size(abs(levels[0] - levels[1]) if len(levels) > 1 else 0)
        yield "move over level", math.log10(abs(moves[0].value) / max(levels)) if moves and levels else _ABSENT
        rates = [amount.value for amount in percents if not amount.movement]
        yield "gap of two rates", abs(rates[0] - rates[1]) if len(rates) > 1 else _ABSENT
        yield "relative gap of two rates", abs(rates[0] - rates[1]) / (abs(rates[1]) + 1) if len(rates) > 1 else _ABSENT
        yield "largest growth", max((abs(amount.value) for amount in percents if amount.movement), default=_ABSENT)
        yield "gain beside loss", len({amount.outcome for amount in found} - {0})
        yield "is per share", any(amount.unit == "USD" and amount.scale == 1 and amount.value < 50 for amount in found)
        figures = self._own.figures[index]
        fresh = [self._own.figure_counts[figure] for figure in figures if figure not in self._other.figure_counts]
        yield "share of fresh figures", len(fresh) / len(figures) if figures else _ABSENT
        yield "uses of a fresh figure", max(fresh, default=0)

    def _size(self, value: float) -> float:
        """In powers of ten above or below the section's large sums."""
        return math.log10(value / self._large_sum) if value and self._large_sum else _ABSENT


def _of_evidence(evidence: Evidence) -> Features:
    for rule in _RULES:
        yield rule, max((value for name, value in evidence.strengths.items() if name.startswith(rule)), default=0)
    yield "is boilerplate", evidence.routine in (BOILERPLATE, FOOTNOTE)
    yield "is of an earlier year", evidence.routine == EARLIER_YEAR
    yield "isolation", evidence.isolation
    yield "is a silent edit", evidence.is_silent
    is_rate = evidence.amount and evidence.amount.new.unit == "percent"
    yield (
        "points moved",
        abs(evidence.amount.new.value - evidence.amount.old.value) if evidence.amount and is_rate else _ABSENT,
    )
    yield "magnitudes moved", evidence.amount.magnitudes if evidence.amount else _ABSENT
