"""What each sentence of a section is about: its subject, its line of the accounts, its names and its year."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from finsig.filings.compare import dates
from finsig.filings.compare.wording import FIGURE, Reading, Segments, Span, read, span_of
from finsig.text.amounts import FALLS, RISES
from finsig.text.lexicon import DOWN, FILLER, FUNCTION_WORDS, PERIOD_WORDS, UP, word_set
from finsig.text.words import is_number

_NO_SUBJECT = FUNCTION_WORDS | FILLER | PERIOD_WORDS | UP | DOWN | {FIGURE} | word_set("us may largely partly")
_NAME = re.compile(r"(?<![.:•] )(?<!^)\b[A-Z][A-Za-z]+")
MOVES = RISES | FALLS
_IS = word_set("was were totaled")
_OPENING = 12
_YEAR_CARRIES = 6
"""A year that a sentence names holds for so many sentences, until another is named."""


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The start of a word, which most of its forms share."""
    return word.removesuffix("s")[:6]


def subject_words(reading: Reading) -> list[str]:
    """The stems of the words that say what a sentence is about, whichever way its figures went."""
    return [stem(word) for word in reading.outline if word not in _NO_SUBJECT]


def telling_figures(reading: Reading) -> set[str]:
    """The numbers with enough digits that two sentences seldom share one by chance."""
    return {figure.lstrip("-") for figure in reading.figures if is_number(figure) and len(figure.strip("-0.")) > 2}


class Outline:
    """One year's section, as far as it shows what each sentence is about."""

    def __init__(self, segments: Segments) -> None:
        self.readings = [read(segment["text"]) for segment in segments]
        self.heading_readings = [read(segment["heading"] or "") for segment in segments]
        self.subjects = [set(subject_words(reading)) for reading in self.readings]
        self.headings = [frozenset(subject_words(heading)) for heading in self.heading_readings]
        self.all_headings = set(self.headings)
        self.figures = [telling_figures(reading) for reading in self.readings]
        self.accounts = list(self._accounts())
        """For each sentence, the year that it gives an account of, if that can be told."""

    @cached_property
    def line_items(self) -> list[set[str]]:
        return list(map(_line_item, self.readings))

    @cached_property
    def names(self) -> list[set[str]]:
        """The subject words that are written with a capital."""
        capitals = ({stem(name.lower()) for name in _NAME.findall(reading.text)} for reading in self.readings)
        return [names & subject for names, subject in zip(capitals, self.subjects, strict=True)]

    @cached_property
    def event_dates(self) -> list[dates.DateMention | None]:
        """For each sentence, the day or month in which it says that something happened."""
        return list(map(_date_of_event, self.readings))

    @cached_property
    def spans(self) -> list[Span | None]:
        """For each sentence, whether it is about the quarter, the year to date or both, if that can be told."""
        spans = []
        for _, passage in self._passages():
            latest = span_of(" ".join(self.heading_readings[passage[0]].tokens))
            for index in passage:
                latest = span_of(" ".join(self.readings[index].tokens)) or latest
                spans.append(latest)
        return spans

    @cached_property
    def rounds(self) -> list[tuple[str, int, int]]:
        """For each sentence, its heading, which use of that heading it stands under, and how many uses there are."""
        passages, uses, rounds = list(self._passages()), Counter[str](), []
        totals = Counter(heading for heading, _ in passages)
        for heading, passage in passages:
            uses[heading] += 1
            rounds += [(heading, uses[heading], totals[heading])] * len(passage)
        return rounds

    def _passages(self) -> Iterator[tuple[str, list[int]]]:
        """Each run of sentences under one heading."""
        for heading, run in groupby(range(len(self.readings)), lambda index: self.heading_readings[index].wording):
            yield heading, list(run)

    def _accounts(self) -> Iterator[int | None]:
        latest, since = None, 0
        for reading, heading in zip(self.readings, self.heading_readings, strict=True):
            years = [date.year for date in reading.dates if not dates.is_ahead(reading.tokens, date)]
            if stated := max(years or heading.years, default=None):
                latest, since = stated, 0
            since += 1
            yield latest if since <= _YEAR_CARRIES else None


def are_of_other_spans(now: Outline, target: int, before: Outline, prior: int) -> bool:
    """Whether one sentence of two interim reports is about the quarter, and the other about the year to date.

    Where neither says so, a report may go through its headings once for each.
    """
    spans = {now.spans[target], before.spans[prior]}
    (heading, use, uses), (prior_heading, prior_use, prior_uses) = now.rounds[target], before.rounds[prior]
    is_other_round = (heading, uses) == (prior_heading, prior_uses) and use != prior_use
    return spans == {"quarter", "ytd"} or (spans == {None} and is_other_round)


def years_apart(now: Outline, target: int, before: Outline, prior: int) -> int | None:
    this, last = now.accounts[target], before.accounts[prior]
    return this - last if this and last else None


def _line_item(reading: Reading) -> set[str]:
    """The subject words that stand before a sentence's first amount or word of direction, if that comes early."""
    opening = pairwise(reading.outline[: _OPENING + 1])
    turn = next(
        (at for at, (word, after) in enumerate(opening) if word in MOVES or (word in _IS and after == FIGURE)), 0
    )
    return {stem(word) for word in reading.outline[:turn] if word not in _NO_SUBJECT}


def _date_of_event(reading: Reading) -> dates.DateMention | None:
    for mention in reading.dates[:1]:
        is_dated = mention.month and reading.tokens[max(0, mention.start - 1)] in ("in", "on", "during")
        if is_dated and not dates.is_ahead(reading.tokens, mention) and any(map(_is_past, reading.tokens)):
            return mention
    return None


def _is_past(word: str) -> bool:
    return word.endswith("ed") or word in ("paid", "sold", "bought", "won", "lost", "took", "made", "repaid", "began")
