"""How much each signal of a filing should matter to an analyst, and why."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from finsig.filings.compare import dates, topics
from finsig.filings.compare.amounts import Amount, Replacement, amounts, replacements
from finsig.filings.compare.change import Change
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.edits import Edit
from finsig.filings.vocabulary import Kind
from finsig.text.words import is_number, tokens

Segments = Sequence[Mapping[str, Any]]
"""Each has a `heading` and a `text`."""
Evidence = dict[str, float]
"""For each reason, the share of the gap to an importance of 1 that it closes."""

_PLAIN: dict[Kind, tuple[str, float]] = {
    "figures": ("routine figures", 0.05),
    "reworded": ("reworded", 0.12),
    "new": ("new sentence", 0.2),
    "removed": ("removed sentence", 0.12),
}
_BOILERPLATE = re.compile(
    r"""\b(?: asu | fasb | sfas | eitf | asc\ \d+ | accounting\ (?:standards?|pronouncements?|guidance)
    | forward\ looking
      | (?:new|this|the)\ (?:standard|guidance|update)\ (?:is|requires|will|did|was) | adoption\ of | non\ gaap
      | following\ tables? | tables?\ (?:below|above) | (?:see|refer\ to)\ (?:\w+\ ){0,4}(?:note|item|part)
      | in\ conjunction
      | ^(?:our\ expectations?|the\ risks?|our\ beliefs?)\ (?:that|regarding|of) )\b""",
    re.X,
)
_INCIDENTAL = re.compile(
    r"\b(?:currency (?:gain|loss|impact)|translation|u s dollar|tax|(?:investing|financing) activities|immaterial)\b"
)
"""Lines that turn round most years."""
_COST = re.compile(r"\b(?:charged?|awarded|fine|settle\w*|damages|loss of|wr(?:ote|itten|ite))\b")
_WORTH_NAMING = 0.15
_REPETITION = 0.12
"""Each higher signal with the same main reason costs one this much, so that the top is not one story told ten times."""


class Rank(NamedTuple):
    importance: float
    reasons: list[str]
    """The weightiest first."""
    amount: Replacement | None


class _Year:
    """What one report's section says."""

    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self.words = [tokens(one["text"]) for one in segments]
        self.sentences = [" ".join(words) for words in self.words]
        self.vocabulary = {word for words in self.words for word in words}

    @cached_property
    def topics(self) -> dict[str, float]:
        """How firmly each is stated, at most."""
        found = (pair for sentence in self.sentences for pair in topics.mentioned(sentence).items())
        return dict(sorted(found, key=lambda pair: pair[1]))

    @cached_property
    def assurances(self) -> set[str]:
        return {name for name, pattern in topics.ASSURANCES.items() if any(map(pattern.search, self.sentences))}

    @cached_property
    def sums(self) -> list[float]:
        return sorted(abs(one.value) for segment in self.segments for one in amounts(segment["text"]) if one.scale > 1)


def rank(changes: Sequence[Change], segments: Segments, prior_segments: Segments, periods: Periods) -> list[Rank]:
    """A rank for each change, in the same order. They are all the signals of one filing."""
    judge = _Judge(changes, _Year(segments), _Year(prior_segments), periods)
    ranks, seen = list(map(judge.rank, changes)), Counter[str]()
    told = set()
    for at in sorted(range(len(ranks)), key=lambda at: -ranks[at].importance):
        importance, reasons, amount = ranks[at]
        share = 0.5 + 0.5 / (1 + 2 * _REPETITION * seen[reasons[0]])
        if (story := (reasons[0], judge.opening(changes[at]))) in told:
            share, reasons = 0.4 * share, [*reasons, "said twice"]
        else:
            seen[reasons[0]] += 1
        told.add(story)
        ranks[at] = Rank(round(importance * share, 4), reasons, amount)
    return ranks


def _of_words(words: set[str], sentence: str, other_year: _Year, weight: float) -> Iterator[tuple[str, float]]:
    """For the news that no topic names."""
    weight *= 0.5 if topics.is_hypothetical(sentence) else 1
    unseen = {word for word in words if len(word) > 3 and not is_number(word)} - other_year.vocabulary
    yield "bad news", weight * (1 - 0.7 ** len(words & topics.BAD_NEWS))
    yield "words that the other year never uses", weight * 0.42 * min(len(unseen), 5) / 5


class _Judge:
    def __init__(self, changes: Sequence[Change], now: _Year, before: _Year, periods: Periods) -> None:
        self._now, self._before, self._periods = now, before, periods
        self._changed = {one.segment_id for one in changes if one.change in ("new", "reworded")}
        self._removed = {one.prior_segment_id for one in changes if one.change == "removed"}
        self._references = Counter(one.prior_segment_id for one in changes if one.change in ("figures", "reworded"))
        self._fiscal_year = periods.end and periods.end.year - (periods.end.month <= 2)

    def _place(self, change: Change) -> tuple[_Year, int]:
        year, at = (
            (self._before, change.prior_segment_id) if change.change == "removed" else (self._now, change.segment_id)
        )
        assert at is not None
        return year, at

    def opening(self, change: Change) -> tuple[str, ...]:
        year, at = self._place(change)
        return tuple(year.words[at][:30])

    def rank(self, change: Change) -> Rank:
        year, at = self._place(change)
        amount, is_silent = None, False
        if change.change == "removed":
            evidence = dict(self._of_removed(at))
        elif change.change == "new" or change.prior_segment_id is None:
            evidence = dict(self._of_new(at))
        else:
            edit = Edit(self._before.words[change.prior_segment_id], year.words[at])
            changed = replacements(self._before.segments[change.prior_segment_id]["text"], year.segments[at]["text"])
            amount = max(
                changed, key=lambda one: (one.changes_sign, self._surprise(one, edit, len(changed))), default=None
            )
            evidence = dict(self._of_edit(edit, change.change, amount))
            if amount and not (amount.new.is_movement and "direction reversed" in evidence):
                evidence["amount moved unusually"] = self._surprise(amount, edit, len(changed)) * edit.focus
            # Nothing but a word or an amount has changed, so this is no yearly update, whatever it is about.
            is_silent = edit.keeps_dates and edit.focus > 0.9 and len(changed) <= 1
            if self._references[change.prior_segment_id] > 1 and not is_silent:
                # A formula that is used for each segment or product: the reference may be another's.
                evidence = {name: 0.75 * weight for name, weight in evidence.items()}
        plain, base = _PLAIN[change.change]
        strength = 1 - math.prod(1 - weight for weight in evidence.values())
        reasons = [
            name for name in sorted(evidence, key=lambda name: -evidence[name]) if evidence[name] >= _WORTH_NAMING
        ]
        importance = base + (1 - base) * strength
        if (routine := self._routine(year, at, change.change)) and not (is_silent and strength > 0.5):
            # Grave news counts even inside routine, and the less grave the less.
            importance *= 0.2 + 0.7 * strength**6
            return Rank(importance, [*reasons, routine] if importance > 0.4 else [routine, *reasons], amount)
        return Rank(importance, reasons or [plain], amount)

    def _routine(self, year: _Year, at: int, change: Kind) -> str | None:
        sentence = year.sentences[at]
        if _BOILERPLATE.search(sentence) or year.segments[at]["text"].endswith(":"):
            return "boilerplate"
        if change in ("new", "removed") and any(
            topics.WEIGHTS[name] * firm > 0.8 for name, firm in topics.mentioned(sentence).items()
        ):
            return None  # A restatement names the years that it corrects.
        own, headed = (
            [one.year for one in dates.mentions(words)]
            for words in (year.words[at], tokens(year.segments[at]["heading"] or ""))
        )
        years = own or headed
        if change == "removed":
            return (
                "an earlier year's account"
                if years and any(map(is_number, year.words[at])) and not self._assurances(at)
                else None
            )
        return "an earlier year's account" if years and self._fiscal_year and max(years) < self._fiscal_year else None

    def _topics(self, sentence: str, other_year: _Year, counterpart: str = "") -> Iterator[tuple[str, float, bool]]:
        """Each topic that the counterpart does not state as firmly, its weight, and whether the other year lacks it."""
        for name, firmness in topics.mentioned(sentence).items():
            if firmness > topics.mentioned(counterpart).get(name, 0):
                is_news = firmness > other_year.topics.get(name, 0)
                yield name, topics.WEIGHTS[name] * firmness * (1 if is_news else 0.75), is_news

    def _of_new(self, at: int) -> Iterator[tuple[str, float]]:
        words, sentence = self._now.words[at], self._now.sentences[at]
        # Amid sentences that stayed, a new one was put there on purpose. In a rewritten passage it is one of many.
        alone = sum(near not in self._changed for near in (at - 2, at - 1, at + 1, at + 2)) / 4
        for name, weight, is_news in self._topics(sentence, self._before):
            yield f"{'new ' * is_news}topic: {name}", weight * (0.85 + 0.15 * alone)
        yield from _of_words(set(words), sentence, self._before, 0.4 + 0.6 * alone)
        if _COST.search(sentence) and not topics.is_hypothetical(sentence):
            sums = (self._size(one) for one in amounts(self._now.segments[at]["text"]) if one.scale > 1)
            yield "a large charge", 0.45 * max(sums, default=0) * (0.5 + 0.5 * alone)

    def _size(self, amount: Amount) -> float:
        """The share of the report's sums that it exceeds."""
        return bisect(self._now.sums, abs(amount.value)) / max(1, len(self._now.sums))

    def _assurances(self, at: int) -> list[str]:
        sentence = self._before.sentences[at]
        found = ((name, pattern.search(sentence)) for name, pattern in topics.ASSURANCES.items())
        return [name for name, match in found if match and not topics.is_hypothetical(sentence[: match.start()])]

    def _of_removed(self, at: int) -> Iterator[tuple[str, float]]:
        alone = sum(near not in self._removed for near in (at - 2, at - 1, at + 1, at + 2)) / 4
        for name in self._assurances(at):
            weight = 0.45 if name == "no impairment" else 0.85
            if name in self._now.assurances:
                yield f"assurance dropped, but given elsewhere: {name}", weight * (0.35 + 0.35 * alone)
            else:
                yield f"assurance dropped: {name}", weight
        for name, weight, is_news in self._topics(self._before.sentences[at], self._now):
            if topics.mentioned(self._before.sentences[at])[name] < 1:
                weight *= 0.6  # What went is a policy or a risk, and no event.
            yield (
                f"{'vanished' if is_news else 'removed'} topic: {name}",
                weight * (1 if is_news else 0.6) * (0.7 + 0.3 * alone),
            )
        yield from _of_words(set(self._before.words[at]), self._before.sentences[at], self._now, 0.9 * alone**2)

    def _of_edit(self, edit: Edit, change: Kind, amount: Replacement | None) -> Iterator[tuple[str, float]]:
        sentence, earlier = " ".join(edit.now), " ".join(edit.before)
        # Results rise in one year and fall in the next. A standing statement that turns round is rarer.
        standing = 1 if edit.keeps_numbers else 0.8
        if _INCIDENTAL.search(sentence) and not edit.keeps_numbers:
            standing *= 0.8
        if negation := edit.negation():
            verdict, is_clean = negation
            yield (
                f"negation {verdict}",
                0.9 * edit.focus * (1 if edit.keeps_numbers else 0.9) * (1 if is_clean else 0.65),
            )
        direction = edit.reversal()
        if amount and amount.changes_sign and not amount.is_restated:
            direction = "down" if amount.new.value < 0 else "up"
        if direction:
            yield "direction reversed", (0.88 if direction == "down" else 0.8) * edit.focus * standing
        if edit.softens():
            yield "less certain", 0.75 * edit.focus
        if change == "figures" and self._has_slipped(edit):
            yield "deadline moved", 0.3 if amount else 0.7
        for name, weight, is_news in self._topics(sentence, self._before, earlier):
            yield f"{'new ' * is_news}topic: {name}", weight * (1 if is_news else 0.85)
        for name, weight, is_news in self._topics(earlier, self._now, sentence):
            if is_news:
                yield f"vanished topic: {name}", 0.7 * weight * edit.focus
        if subjects := topics.mentioned(sentence):
            yield f"on {(name := max(subjects, key=topics.WEIGHTS.__getitem__))}", 0.14 * topics.WEIGHTS[name]
        yield from _of_words(edit.added, sentence, self._before, 0.55)

    def _has_slipped(self, edit: Edit) -> bool:
        """A date still to come is later than it was, and has not merely moved on with the year."""
        now, before = dates.mentions(edit.now), dates.mentions(edit.before)
        return len(now) == len(before) and any(
            new.last_day > old.last_day
            and new.year > (self._fiscal_year or 0)
            and dates.is_deadline(edit.now, new)
            and not dates.rolled(edit.now, new, old, self._periods)
            for new, old in zip(now, before, strict=True)
        )

    def _surprise(self, amount: Replacement, edit: Edit, changed: int) -> float:
        """Small sums and the sizes of rises and falls swing by large factors every year, so theirs count for less."""
        if amount.is_restated and not edit.keeps_dates:
            return 0
        if edit.keeps_dates and changed == 1:
            return 0.88 * min(1, amount.magnitudes / 0.5)
        size = max((self._size(one) for one in (amount.old, amount.new) if one.scale > 1), default=0.4)
        swing = max(0, amount.magnitudes - (0.55 if amount.new.is_movement else 0.15))
        if amount.new.is_movement and amount.new.unit == "percent":
            swing *= min(1, abs(amount.new.value - amount.old.value) / 50)
        return 0.92 * (1 - math.exp(-2.2 * swing)) * (0.6 + 0.4 * size) * (0.85 if amount.new.is_movement else 1)
