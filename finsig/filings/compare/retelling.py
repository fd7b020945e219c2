"""Find the sentences that a report since the prior has already told, in the same words or in others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from finsig.filings.compare import dates
from finsig.filings.compare.align import references
from finsig.filings.compare.outline import subject_words, telling_figures
from finsig.filings.compare.wording import Reading, Segments, read, span_of, without_dates
from finsig.filings.rank.cues import cued
from finsig.text.lexicon import DOWN, NEGATIONS, UP, word_set

_TURNING_WORDS = NEGATIONS | UP | DOWN | word_set("if may might could would will expect expects but since now")
_AS_TOLD = re.compile(
    r"^As (?:we )?(?:previously |has been )+(?:disclosed|reported|announced)(?: in [^,]{0,120})?,? (?=\S)"
)
_SAME_STATEMENT, _SAME_EVENT = 0.6, 0.4
"""The least ROUGE-2 of two sentences that say the same, and of two that tell one dated event."""


@dataclass(frozen=True)
class Telling:
    """A report's section."""

    accession: str | None
    period_end: date | None
    segments: Segments

    @cached_property
    def readings(self) -> list[Reading]:
        return [read(_AS_TOLD.sub("", segment["text"])) for segment in self.segments]

    def own_dates(self, reading: Reading) -> list[dates.DateMention]:
        return [mention for mention in reading.dates if dates.names(mention, self.period_end)]

    def is_of_its_quarter(self, reading: Reading) -> bool:
        """What happened in this quarter is no earlier quarter's news, even in the same words."""
        periods = (dates.period_before(reading.tokens, mention) for mention in self.own_dates(reading))
        return any(span_of(period) == "quarter" for period in periods)

    def wordings(self, reading: Reading) -> set[str]:
        """A sentence's wording, and its wording without the report's own period.

        "As of June 30 we were in default" tells again what "As of March 31 we were in default" told.
        """
        return {reading.wording, without_dates(reading.tokens, self.own_dates(reading), keeps_spans=False)}


@dataclass(frozen=True)
class Retold:
    first_told: str | None
    """The accession of the earliest report that had the sentence. None if its news was told in other words."""


def retold(report: Telling, earlier: Sequence[Telling]) -> dict[int, Retold]:
    """The segments that one of the `earlier` reports, which are in order, has told."""
    if not (earlier and report.segments):
        return {}
    found = {index: Retold(None) for telling in earlier for index in _in_other_words(report, telling)}
    wordings = list(map(report.wordings, report.readings))
    for telling in reversed(earlier):
        told = set[str]().union(*map(telling.wordings, telling.readings))
        found |= {index: Retold(telling.accession) for index, own in enumerate(wordings) if own & told}
    return {index: one for index, one in found.items() if not report.is_of_its_quarter(report.readings[index])}


def _in_other_words(report: Telling, earlier: Telling) -> Iterator[int]:
    texts, earlier_texts = ([reading.text for reading in one.readings] for one in (report, earlier))
    for index, best in enumerate(references(texts, earlier_texts, 1) if earlier_texts else ()):
        for other, rouge2 in best:
            now, before = report.readings[index], earlier.readings[other]
            days = {mention.value for mention in now.dates if mention not in report.own_dates(now)}
            if days <= {mention.value for mention in before.dates} and set(now.figures) <= set(before.figures):
                is_one_event = bool(days and telling_figures(now)) and rouge2 >= _SAME_EVENT
                adds_no_subject = rouge2 >= _SAME_STATEMENT and set(subject_words(now)) <= set(subject_words(before))
                if (is_one_event or adds_no_subject) and not _takes_a_turn(now, before):
                    yield index


def _takes_a_turn(now: Reading, before: Reading) -> bool:
    """Whether a sentence is more or less sure than the other, says the opposite, or hints at a further event."""
    turns = (set(now.tokens) ^ set(before.tokens)) & _TURNING_WORDS
    return bool(turns or cued(now.tokens).keys() - cued(before.tokens).keys())
