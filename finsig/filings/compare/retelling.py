"""Find the sentences that a report since the prior has already told."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from finsig.filings.compare import dates
from finsig.filings.compare.wording import Segments, read, without_dates


@dataclass(frozen=True)
class Telling:
    """A report's section."""

    accession: str | None
    period_end: date | None
    segments: Segments

    def wordings(self) -> Iterator[set[str]]:
        """For each segment, its wording, and its wording without the report's own period.

        "As of June 30 we were in default" tells again what "As of March 31 we were in default" told.
        """
        for segment in self.segments:
            reading = read(segment["text"])
            own = [mention for mention in reading.dates if dates.names(mention, self.period_end)]
            yield {reading.wording, without_dates(reading.tokens, own)} if own else {reading.wording}


def first_told(report: Telling, earlier: Iterable[Telling]) -> Sequence[str | None]:
    """For each segment, the first of the `earlier` reports that had it."""
    first: dict[str, tuple[int, str | None]] = {}
    for order, telling in enumerate(earlier):
        for wording in set[str]().union(*telling.wordings()):
            first.setdefault(wording, (order, telling.accession))
    if not first:
        return [None] * len(report.segments)
    return [min((first[one] for one in own if one in first), default=(0, None))[1] for own in report.wordings()]
