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
"""A section's segments, each with a `heading` and a `text`."""
Evidence = dict[str, float]
"""The weight of each reason: the share of the remaining gap to an importance of 1 that the reason closes."""

_BASELINES: dict[Kind, tuple[str, float]] = {
    "figures": ("routine figures", 0.05),
    "reworded": ("reworded", 0.12),
    "new": ("new sentence", 0.2),
    "removed": ("removed sentence", 0.12),
}
"""For each kind of change, the reason and the importance that it has without any evidence."""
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
"""Lines of the accounts that change direction in most years."""
_COST = re.compile(r"\b(?:charged?|awarded|fine|settle\w*|damages|loss of|wr(?:ote|itten|ite))\b")

# A `_WEIGHT` is what a reason adds to the evidence, from 0 to 1. A `_FACTOR` multiplies a weight or an importance.
# A pair of numbers is a floor and a gain: `_scaled` gives the floor for a score of 0, and their sum for a score of 1.

# Reasons, and signals that repeat a story
_WORTH_NAMING = 0.15  # A reason with less weight is not listed.
_REPETITION_COST = 0.12  # Each higher signal with the same main reason costs this, so one story does not fill the top.
_REPETITION_FLOOR = 0.5  # However often its reason recurs, a signal keeps half of its importance.
_SAID_TWICE_FACTOR = 0.4  # A higher signal with the same reason and opening words has already told the story.
_OPENING_WORDS = 30  # Sentences that share this many first words tell the same story.
_DECIMALS = 4  # Further digits of an importance mean nothing.

# Routine sentences: boilerplate, and accounts of an earlier year
_BY_GRAVITY = 0.2, 0.7  # Routine keeps little of its importance, unless its news is grave.
_GRAVITY_EXPONENT = 6  # It is high so that only evidence near 1 counts as grave.
_GRAVE_TOPIC = 0.8  # A topic above this weight is news whichever year the sentence names.
_NEWS_BEFORE_ROUTINE = 0.4  # Above this importance, the news is listed before the reason that marks it as routine.
_SILENT_EDIT_FOCUS = 0.9  # Above this focus, a single word or amount has changed.
_SILENT_EDIT_STRENGTH = 0.5  # A silent edit with more evidence than this is not routine.
_LAST_MONTH_OF_PRIOR_YEAR = 2  # A fiscal year that ends by February is named for the calendar year before.

# Single words, for the news that no topic covers
_HYPOTHETICAL_FACTOR = 0.5  # What may happen matters less than what did.
_BAD_WORD_DECAY = 0.7  # Each further word of bad news adds less than the one before.
_UNSEEN_WORDS_WEIGHT = 0.42  # New vocabulary only hints at a new subject.
_ENOUGH_UNSEEN_WORDS = 5  # More unseen words than this add nothing.
_LONGEST_IGNORED_WORD = 3  # Words of so few letters seldom name a subject.
_REMOVED_WORDS_FACTOR = 0.9  # The words of a removed sentence say a little less than those of a new one.
_EDITED_WORDS_FACTOR = 0.55  # Words added to an old sentence are often just rewording.

# Isolation: the share of a sentence's neighbours that stayed.
# A lone new or removed sentence was put in or taken out on purpose. In a rewritten passage it is one of many.
_NEIGHBOURS = (-2, -1, 1, 2)
_NEW_TOPIC_BY_ISOLATION = 0.85, 0.15  # A topic matters almost as much in a rewritten passage.
_NEW_WORDS_BY_ISOLATION = 0.4, 0.6  # A rewritten passage brings new words anyway.
_CHARGE_BY_ISOLATION = 0.5, 0.5  # A rewritten passage brings new amounts anyway.
_REMOVED_TOPIC_BY_ISOLATION = 0.7, 0.3  # A topic may have gone only because its whole passage did.
_REPEATED_ASSURANCE_BY_ISOLATION = 0.35, 0.35  # It never counts fully, since the assurance is still given elsewhere.

# Topics. Each topic's weight is in `topics.py`.
_KNOWN_TOPIC_FACTOR = 0.75  # The other year states the topic as firmly somewhere.
_EDITED_KNOWN_TOPIC_FACTOR = 0.85  # An edit only brought a known topic into one more sentence.
_REMOVED_KNOWN_TOPIC_FACTOR = 0.6  # This year still states the topic elsewhere.
_REMOVED_RISK_FACTOR = 0.6  # The removed sentence was a policy or a risk, and not an event.
_EDITED_OUT_TOPIC_FACTOR = 0.7  # A topic that an edit removes matters less than one that it adds.
_ON_TOPIC_FACTOR = 0.14  # Any edit to a sentence on a topic counts a little, though too little to be listed.

# New and removed sentences
_CHARGE_WEIGHT = 0.45  # A charge gets all of this only if it is the section's largest sum.
_ASSURANCE_WEIGHT = 0.85  # Companies repeat an assurance for as long as it is true.
_NO_IMPAIRMENT_WEIGHT = 0.45  # "No impairment" is a weaker assurance than those on covenants and liquidity.

# Edited sentences
_NEGATION_WEIGHT = 0.9  # The sentence says the opposite of last year's.
_NEGATION_NEW_NUMBERS_FACTOR = 0.9  # With other numbers, the sentence may report another year's facts.
_NEGATION_REWORDED_FACTOR = 0.65  # The negated words changed too, so the meaning may not have turned.
_REVERSAL_DOWN_WEIGHT = 0.88  # A turn for the worse matters most.
_REVERSAL_UP_WEIGHT = 0.8  # A turn for the better matters a little less.
_YEARLY_RESULT_FACTOR = 0.8  # Results rise in one year and fall in the next. A standing statement seldom turns round.
_INCIDENTAL_FACTOR = 0.8  # Incidental lines turn round more often still.
_LESS_CERTAIN_WEIGHT = 0.75  # A "will" has become a "may".
_DEADLINE_WEIGHT = 0.7  # Only the date moved, so the same plan is late.
_DEADLINE_NEW_AMOUNT_WEIGHT = 0.3  # With another amount, the date may belong to another debt or plan.
_SHARED_REFERENCE_FACTOR = 0.75  # A formula repeated for each segment or product may be paired with the wrong one.

# Changed amounts. A magnitude is a power of ten.
_LONE_AMOUNT_WEIGHT = 0.88  # One amount changed while the dates stayed, so it is no yearly update.
_LONE_AMOUNT_MAGNITUDES = 0.5  # A lone amount gets its whole weight once it moves about threefold.
_SWING_WEIGHT = 0.92  # The largest swings approach this weight.
_SWING_RATE = 2.2  # One magnitude beyond the usual swing earns about nine tenths of the weight.
_USUAL_LEVEL_SWING = 0.15  # In magnitudes: a level may move 1.4-fold in an ordinary year.
_USUAL_MOVEMENT_SWING = 0.55  # In magnitudes: the size of a rise or fall may move 3.5-fold in an ordinary year.
_MOVEMENT_FACTOR = 0.85  # A rise or fall says less than a level, even beyond its usual swing.
_FULL_SWING_POINTS = 50  # Growth of 1% and then 9% is a large ratio but a small change, so percentage points count too.
_BY_SIZE = 0.6, 0.4  # Small sums swing by large factors every year.
_UNKNOWN_SIZE = 0.4  # An amount without a scale such as "million" is taken to be a little below the median sum.


class Rank(NamedTuple):
    importance: float
    reasons: list[str]
    """The reasons for the importance, the weightiest first."""
    amount: Replacement | None


class _Section:
    """One year's section, with the words, topics and amounts that ranking looks up in it."""

    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self.words = [tokens(segment["text"]) for segment in segments]
        self.sentences = [" ".join(words) for words in self.words]
        self.vocabulary = {word for words in self.words for word in words}

    @cached_property
    def topics(self) -> dict[str, float]:
        """Map each topic to the greatest firmness with which any sentence states it."""
        mentions = (pair for sentence in self.sentences for pair in topics.mentioned(sentence).items())
        return dict(sorted(mentions, key=lambda pair: pair[1]))

    @cached_property
    def assurances(self) -> set[str]:
        return {name for name, pattern in topics.ASSURANCES.items() if any(map(pattern.search, self.sentences))}

    @cached_property
    def sums(self) -> list[float]:
        return sorted(
            abs(amount.value) for segment in self.segments for amount in amounts(segment["text"]) if amount.scale > 1
        )


def rank(changes: Sequence[Change], segments: Segments, prior_segments: Segments, periods: Periods) -> list[Rank]:
    """Rank each change, keeping their order. `changes` must be all the signals of one filing."""
    ranker = _Ranker(changes, _Section(segments), _Section(prior_segments), periods)
    ranks, reason_counts = list(map(ranker.rank, changes)), Counter[str]()
    stories_told = set()
    for index in sorted(range(len(ranks)), key=lambda index: -ranks[index].importance):
        importance, reasons, amount = ranks[index]
        share = _REPETITION_FLOOR + (1 - _REPETITION_FLOOR) / (1 + 2 * _REPETITION_COST * reason_counts[reasons[0]])
        if (story := (reasons[0], ranker.opening(changes[index]))) in stories_told:
            share, reasons = _SAID_TWICE_FACTOR * share, [*reasons, "said twice"]
        else:
            reason_counts[reasons[0]] += 1
        stories_told.add(story)
        ranks[index] = Rank(round(importance * share, _DECIMALS), reasons, amount)
    return ranks


def _scaled(floor_and_gain: tuple[float, float], score: float) -> float:
    floor, gain = floor_and_gain
    return floor + gain * score


def _isolation(index: int, changed: set[int | None]) -> float:
    return sum(index + offset not in changed for offset in _NEIGHBOURS) / len(_NEIGHBOURS)


def _of_words(words: set[str], sentence: str, other_section: _Section, weight: float) -> Iterator[tuple[str, float]]:
    """Yield the evidence in single words, for the news that no topic covers."""
    weight *= _HYPOTHETICAL_FACTOR if topics.is_hypothetical(sentence) else 1
    long_words = {word for word in words if len(word) > _LONGEST_IGNORED_WORD and not is_number(word)}
    unseen = long_words - other_section.vocabulary
    yield "bad news", weight * (1 - _BAD_WORD_DECAY ** len(words & topics.BAD_NEWS))
    yield (
        "words that the other year never uses",
        weight * _UNSEEN_WORDS_WEIGHT * min(len(unseen), _ENOUGH_UNSEEN_WORDS) / _ENOUGH_UNSEEN_WORDS,
    )


class _Ranker:
    def __init__(self, changes: Sequence[Change], now: _Section, before: _Section, periods: Periods) -> None:
        self._now, self._before, self._periods = now, before, periods
        self._changed = {change.segment_id for change in changes if change.change in ("new", "reworded")}
        self._removed = {change.prior_segment_id for change in changes if change.change == "removed"}
        self._references = Counter(
            change.prior_segment_id for change in changes if change.change in ("figures", "reworded")
        )
        self._fiscal_year = periods.end and periods.end.year - (periods.end.month <= _LAST_MONTH_OF_PRIOR_YEAR)

    def _locate(self, change: Change) -> tuple[_Section, int]:
        section, index = (
            (self._before, change.prior_segment_id) if change.change == "removed" else (self._now, change.segment_id)
        )
        assert index is not None
        return section, index

    def opening(self, change: Change) -> tuple[str, ...]:
        section, index = self._locate(change)
        return tuple(section.words[index][:_OPENING_WORDS])

    def rank(self, change: Change) -> Rank:
        section, index = self._locate(change)
        amount, is_silent = None, False
        if change.change == "removed":
            evidence = dict(self._of_removed(index))
        elif change.change == "new" or change.prior_segment_id is None:
            evidence = dict(self._of_new(index))
        else:
            edit = Edit(self._before.words[change.prior_segment_id], section.words[index])
            changed = replacements(
                self._before.segments[change.prior_segment_id]["text"], section.segments[index]["text"]
            )
            amount = max(
                changed,
                key=lambda candidate: (candidate.changes_sign, self._surprise(candidate, edit, len(changed))),
                default=None,
            )
            evidence = dict(self._of_edit(edit, change.change, amount))
            if amount and not (amount.new.is_movement and "direction reversed" in evidence):
                evidence["amount moved unusually"] = self._surprise(amount, edit, len(changed)) * edit.focus
            # In a silent edit only a word or an amount has changed, so it is no yearly update, whatever it is about.
            is_silent = edit.keeps_dates and edit.focus > _SILENT_EDIT_FOCUS and len(changed) <= 1
            if self._references[change.prior_segment_id] > 1 and not is_silent:
                evidence = {name: _SHARED_REFERENCE_FACTOR * weight for name, weight in evidence.items()}
        default_reason, base = _BASELINES[change.change]
        strength = 1 - math.prod(1 - weight for weight in evidence.values())
        reasons = [
            name for name in sorted(evidence, key=lambda name: -evidence[name]) if evidence[name] >= _WORTH_NAMING
        ]
        importance = base + (1 - base) * strength
        routine = self._routine(section, index, change.change)
        if routine and not (is_silent and strength > _SILENT_EDIT_STRENGTH):
            importance *= _scaled(_BY_GRAVITY, strength**_GRAVITY_EXPONENT)
            reasons = [*reasons, routine] if importance > _NEWS_BEFORE_ROUTINE else [routine, *reasons]
            return Rank(importance, reasons, amount)
        return Rank(importance, reasons or [default_reason], amount)

    def _routine(self, section: _Section, index: int, change: Kind) -> str | None:
        """Return the reason why the sentence is routine, or None if it is not."""
        sentence = section.sentences[index]
        if _BOILERPLATE.search(sentence) or section.segments[index]["text"].endswith(":"):
            return "boilerplate"
        if change in ("new", "removed") and any(
            topics.WEIGHTS[name] * firmness > _GRAVE_TOPIC for name, firmness in topics.mentioned(sentence).items()
        ):
            return None  # Grave news may name earlier years: a restatement names the years that it corrects.
        years_in_text, years_in_heading = (
            [date.year for date in dates.mentions(words)]
            for words in (section.words[index], tokens(section.segments[index]["heading"] or ""))
        )
        years = years_in_text or years_in_heading
        if change == "removed":
            return (
                "an earlier year's account"
                if years and any(map(is_number, section.words[index])) and not self._assurances(index)
                else None
            )
        return "an earlier year's account" if years and self._fiscal_year and max(years) < self._fiscal_year else None

    def _topics(
        self, sentence: str, other_section: _Section, counterpart: str = ""
    ) -> Iterator[tuple[str, float, bool]]:
        """Yield each topic that the sentence states more firmly than its counterpart does.

        With the topic's name come its weight, and whether no sentence of the other year states it as firmly.
        """
        for name, firmness in topics.mentioned(sentence).items():
            if firmness > topics.mentioned(counterpart).get(name, 0):
                is_news = firmness > other_section.topics.get(name, 0)
                yield name, topics.WEIGHTS[name] * firmness * (1 if is_news else _KNOWN_TOPIC_FACTOR), is_news

    def _of_new(self, index: int) -> Iterator[tuple[str, float]]:
        words, sentence = self._now.words[index], self._now.sentences[index]
        isolation = _isolation(index, self._changed)
        for name, weight, is_news in self._topics(sentence, self._before):
            yield f"{'new ' * is_news}topic: {name}", weight * _scaled(_NEW_TOPIC_BY_ISOLATION, isolation)
        yield from _of_words(set(words), sentence, self._before, _scaled(_NEW_WORDS_BY_ISOLATION, isolation))
        if _COST.search(sentence) and not topics.is_hypothetical(sentence):
            sizes = (self._size(amount) for amount in amounts(self._now.segments[index]["text"]) if amount.scale > 1)
            yield "a large charge", _CHARGE_WEIGHT * max(sizes, default=0) * _scaled(_CHARGE_BY_ISOLATION, isolation)

    def _size(self, amount: Amount) -> float:
        """Return the share of this year's sums that the amount equals or exceeds."""
        return bisect(self._now.sums, abs(amount.value)) / max(1, len(self._now.sums))

    def _assurances(self, index: int) -> list[str]:
        sentence = self._before.sentences[index]
        matches = ((name, pattern.search(sentence)) for name, pattern in topics.ASSURANCES.items())
        return [name for name, match in matches if match and not topics.is_hypothetical(sentence[: match.start()])]

    def _of_removed(self, index: int) -> Iterator[tuple[str, float]]:
        isolation = _isolation(index, self._removed)
        for name in self._assurances(index):
            weight = _NO_IMPAIRMENT_WEIGHT if name == "no impairment" else _ASSURANCE_WEIGHT
            if name in self._now.assurances:
                yield (
                    f"assurance dropped, but given elsewhere: {name}",
                    weight * _scaled(_REPEATED_ASSURANCE_BY_ISOLATION, isolation),
                )
            else:
                yield f"assurance dropped: {name}", weight
        for name, weight, is_news in self._topics(self._before.sentences[index], self._now):
            if topics.mentioned(self._before.sentences[index])[name] < 1:
                weight *= _REMOVED_RISK_FACTOR
            yield (
                f"{'vanished' if is_news else 'removed'} topic: {name}",
                weight
                * (1 if is_news else _REMOVED_KNOWN_TOPIC_FACTOR)
                * _scaled(_REMOVED_TOPIC_BY_ISOLATION, isolation),
            )
        yield from _of_words(
            set(self._before.words[index]),
            self._before.sentences[index],
            self._now,
            _REMOVED_WORDS_FACTOR * isolation**2,
        )

    def _of_edit(self, edit: Edit, change: Kind, amount: Replacement | None) -> Iterator[tuple[str, float]]:
        sentence, earlier = " ".join(edit.now), " ".join(edit.before)
        standing = 1 if edit.keeps_numbers else _YEARLY_RESULT_FACTOR
        if _INCIDENTAL.search(sentence) and not edit.keeps_numbers:
            standing *= _INCIDENTAL_FACTOR
        if negation := edit.negation():
            verdict, is_clean = negation
            yield (
                f"negation {verdict}",
                _NEGATION_WEIGHT
                * edit.focus
                * (1 if edit.keeps_numbers else _NEGATION_NEW_NUMBERS_FACTOR)
                * (1 if is_clean else _NEGATION_REWORDED_FACTOR),
            )
        direction = edit.reversal()
        if amount and amount.changes_sign and not amount.is_restated:
            direction = "down" if amount.new.value < 0 else "up"
        if direction:
            weight = _REVERSAL_DOWN_WEIGHT if direction == "down" else _REVERSAL_UP_WEIGHT
            yield "direction reversed", weight * edit.focus * standing
        if edit.softens():
            yield "less certain", _LESS_CERTAIN_WEIGHT * edit.focus
        if change == "figures" and self._has_slipped(edit):
            yield "deadline moved", _DEADLINE_NEW_AMOUNT_WEIGHT if amount else _DEADLINE_WEIGHT
        for name, weight, is_news in self._topics(sentence, self._before, earlier):
            yield f"{'new ' * is_news}topic: {name}", weight * (1 if is_news else _EDITED_KNOWN_TOPIC_FACTOR)
        for name, weight, is_news in self._topics(earlier, self._now, sentence):
            if is_news:
                yield f"vanished topic: {name}", _EDITED_OUT_TOPIC_FACTOR * weight * edit.focus
        if subjects := topics.mentioned(sentence):
            name = max(subjects, key=topics.WEIGHTS.__getitem__)
            yield f"on {name}", _ON_TOPIC_FACTOR * topics.WEIGHTS[name]
        yield from _of_words(edit.added, sentence, self._before, _EDITED_WORDS_FACTOR)

    def _has_slipped(self, edit: Edit) -> bool:
        """Whether a future deadline is later than it was, and has not merely moved on with the year."""
        now, before = dates.mentions(edit.now), dates.mentions(edit.before)
        return len(now) == len(before) and any(
            new.last_day > old.last_day
            and new.year > (self._fiscal_year or 0)
            and dates.is_deadline(edit.now, new)
            and not dates.rolled(edit.now, new, old, self._periods)
            for new, old in zip(now, before, strict=True)
        )

    def _surprise(self, amount: Replacement, edit: Edit, changed_count: int) -> float:
        """Weigh how unusual the move of an amount is.

        Small sums, and the sizes of rises and falls, swing by large factors every year, so they count for less.
        """
        if amount.is_restated and not edit.keeps_dates:
            return 0
        if edit.keeps_dates and changed_count == 1:
            return _LONE_AMOUNT_WEIGHT * min(1, amount.magnitudes / _LONE_AMOUNT_MAGNITUDES)
        size = max((self._size(side) for side in (amount.old, amount.new) if side.scale > 1), default=_UNKNOWN_SIZE)
        swing = max(0, amount.magnitudes - (_USUAL_MOVEMENT_SWING if amount.new.is_movement else _USUAL_LEVEL_SWING))
        if amount.new.is_movement and amount.new.unit == "percent":
            swing *= min(1, abs(amount.new.value - amount.old.value) / _FULL_SWING_POINTS)
        weight = _SWING_WEIGHT * (1 - math.exp(-_SWING_RATE * swing))
        return weight * _scaled(_BY_SIZE, size) * (_MOVEMENT_FACTOR if amount.new.is_movement else 1)
