"""What rules can see in a signal: above all the small edits that labels hold too seldom for a model to learn them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from finsig.filings.compare import dates
from finsig.filings.compare.assurances import assurances
from finsig.filings.compare.change import Change
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.outline import years_apart
from finsig.filings.compare.replacements import Replacement, replacements
from finsig.filings.rank import wordings
from finsig.filings.rank.edits import Edit
from finsig.filings.rank.report import Report, is_money, is_sum
from finsig.filings.vocabulary import BOILERPLATE, EARLIER_YEAR, FOOTNOTE
from finsig.text.amounts import amounts

_LAST_MONTH_OF_PRIOR_YEAR = 2  # A fiscal year that ends by February is named for the calendar year before.
_NEIGHBOURS = (-2, -1, 1, 2)
_SILENT_FOCUS = 0.9  # Above this focus, a single word or amount has changed.
_STILL = 0.75  # With so many unchanged neighbours, a sentence is in a passage that is not rewritten every year.
SHORT_TEXT = 40  # A text with fewer sentences has no such passages to go by.
_AMONG_UPDATES = 0.75
_YEARLY = 0.62  # Results rise in one year and fall in the next. A standing statement seldom turns round.
# A magnitude is a power of ten. In an ordinary year a level may move 1.4-fold, and the size of a rise 3.5-fold.
_USUAL_LEVEL_SWING, _USUAL_MOVEMENT_SWING = 0.15, 0.55
_FULL_SWING_POINTS = 50  # Growth of 1% and then 9% is a large ratio but a small change, so percentage points count too.


@dataclass(frozen=True)
class Evidence:
    strengths: dict[str, float]
    """The reasons that apply, each with a strength from 0 to 1."""
    routine: str | None
    """The reason why the sentence is routine, if it is."""
    isolation: float
    """The share of its neighbours that stayed. A lone new or removed sentence was put in or taken out on purpose."""
    amount: Replacement | None = None
    is_silent: bool = False
    """Only a word or an amount has changed and the dates have not, so it is no yearly update."""
    added: set[str] = field(default_factory=set)


class Examiner:
    def __init__(self, changes: Sequence[Change], now: Report, before: Report, periods: Periods) -> None:
        self._now, self._before, self._periods = now, before, periods
        self._changed = {change.segment_id for change in changes if change.change in ("new", "reworded")}
        self._removed = {change.prior_segment_id for change in changes if change.change == "removed"}
        self._updated = {change.segment_id for change in changes}
        self.fiscal_year = _fiscal_year(now, periods)

    def examine(self, change: Change) -> Evidence:
        if change.segment_id is None:
            assert change.prior_segment_id is not None
            return self._of_removed(change.prior_segment_id)
        if change.change == "new" or change.prior_segment_id is None:
            return self._of_new(change.segment_id)
        return self._of_edit(change.segment_id, change.prior_segment_id)

    def _routine(self, index: int) -> str | None:
        reading = self._now.readings[index]
        if wordings.BOILERPLATE.search(self._now.sentences[index]) or (
            reading.text.endswith(":") and not reading.figures
        ):
            return BOILERPLATE
        if wordings.FOOTNOTE.match(self._now.sentences[index]):
            return FOOTNOTE
        years = reading.years or self._now.heading_readings[index].years
        return EARLIER_YEAR if years and max(years) < self.fiscal_year else None

    def _of_new(self, index: int) -> Evidence:
        reading, isolation = self._now.readings[index], _isolation(index, self._changed)
        unseen = [word for word in self._now.subjects[index] if len(word) > 3 and word not in self._before.word_counts]
        strengths = {
            "bad news": _badness(set(reading.tokens), self._now.sentences[index]) * (0.4 + 0.6 * isolation),
            "words that the other year never uses": 0.08 * min(len(unseen), 5) * (0.4 + 0.6 * isolation),
        }
        if wordings.CHARGE.search(self._now.sentences[index]) and wordings.HYPOTHETICAL.isdisjoint(reading.tokens):
            size = max((self._now.share_below(one) for one in amounts(reading.text) if is_sum(one)), default=0)
            strengths["a large charge"] = size * (0.25 + 0.25 * isolation) if size > 0.5 else 0
        return Evidence(strengths, self._routine(index), isolation)

    def _of_removed(self, index: int) -> Evidence:
        reading, sentence = self._before.readings[index], self._before.sentences[index]
        isolation = _isolation(index, self._removed)
        strengths = dict(self._of_assurances(assurances(reading), isolation))
        is_account = not strengths and reading.figures and (reading.years or self._before.heading_readings[index].years)
        routine = BOILERPLATE if wordings.BOILERPLATE.search(sentence) else EARLIER_YEAR if is_account else None
        return Evidence(strengths, routine, isolation)

    def _of_assurances(self, dropped: set[str], isolation: float) -> Iterator[tuple[str, float]]:
        for name in sorted(dropped):
            strength = 0.45 if name == "no impairment" else 0.9
            if name in self._now.assurances:
                yield f"assurance dropped, but given elsewhere: {name}", strength * (0.3 + 0.6 * isolation)
            else:
                yield f"assurance dropped: {name}", strength

    def _of_edit(self, index: int, prior: int) -> Evidence:
        now, before = self._now.readings[index], self._before.readings[prior]
        edit, routine = Edit(before.tokens, now.tokens), self._routine(index)
        changed = replacements(before, now) if self._are_of_one_thing(index, prior) else []
        is_lone = edit.keeps_dates and edit.changed_numbers <= 1
        # A yearly result need not name its year. It stands among other updates, where a standing statement does not.
        is_still = _isolation(index, self._updated) >= _STILL or len(self._now) < SHORT_TEXT
        # A footnote is updated with its table, which is not compared.
        is_standing = routine != FOOTNOTE and (is_still or (bool(now.dates) and edit.keeps_dates))
        amount = max(changed, key=lambda one: (one.changes_sign, self._surprise(one, is_lone)), default=None)
        strengths = dict(self._of_words(edit, amount, self._now.sentences[index]))
        if not edit.negation():
            strengths.update(self._of_assurances(assurances(before) - assurances(now), isolation=0))
        if amount and not amount.changes_sign:
            strengths["amount moved unusually"] = self._surprise(amount, is_lone) * edit.focus
        if now.letters == before.letters and self._has_slipped(edit):
            strengths["deadline moved"] = 0.7 if now.figures == before.figures else 0.3
        if amount and is_money(amount.new) and amount.new.scale == 1 and self._now.omits_scale:
            amount = None  # Its ratio is evidence, but its values would be wrong by a factor that is unknown.
        is_silent = edit.focus > _SILENT_FOCUS and (is_lone or now.figures == before.figures)
        if not is_standing and not any(name.startswith("negation") for name in strengths):
            is_silent, strengths = False, {name: min(strength, _AMONG_UPDATES) for name, strength in strengths.items()}
        return Evidence(strengths, routine, _isolation(index, self._changed), amount, is_silent, edit.added)

    def _are_of_one_thing(self, index: int, prior: int) -> bool:
        """Whether the counterpart is sure enough for its amounts to be set beside this year's."""
        now, before = self._now, self._before
        if now.figures[index] & before.figures[prior]:
            return True
        own, other = now.headings[index], before.headings[prior]
        this, last = now.readings[index], before.readings[prior]
        is_standing = (this.letters, this.years) == (last.letters, last.years)
        is_next = (own <= other or other <= own) and years_apart(now, index, before, prior) in (None, 0, 1)
        return is_standing or is_next

    def _of_words(self, edit: Edit, amount: Replacement | None, sentence: str) -> Iterator[tuple[str, float]]:
        if negation := edit.negation():
            verdict, is_clean = negation
            yield f"negation {verdict}", edit.focus * (0.95 if edit.keeps_numbers else 0.85) * (1 if is_clean else 0.65)
        if edit.reverses() or (amount and amount.changes_sign):
            yearly = _YEARLY * (0.8 if wordings.INCIDENTAL.search(sentence) else 1)
            is_loss = amount and amount.changes_sign and not amount.new.movement
            yield (
                "direction reversed",
                edit.focus * (0.9 if edit.keeps_numbers and edit.keeps_dates else 0.8 if is_loss else yearly),
            )
        if edit.softens():
            yield "less certain", 0.8 * edit.focus
        yield "bad news", 0.55 * _badness(edit.added, sentence)

    def _has_slipped(self, edit: Edit) -> bool:
        """Whether a future deadline is later than it was, and has not merely moved on with the year."""
        now, before = dates.mentions(edit.now), dates.mentions(edit.before)
        return len(now) == len(before) and any(
            new.last_day > old.last_day
            and new.year > (self.fiscal_year if self._periods.end else 0)
            and dates.is_deadline(edit.now, new)
            and not dates.rolled(edit.now, new, old, self._periods)
            for new, old in zip(now, before, strict=True)
        )

    def _surprise(self, amount: Replacement, is_lone: bool) -> float:
        """How unusual the move of an amount is. Small sums, and the sizes of rises and falls, swing every year."""
        size = max((self._now.share_below(side) for side in (amount.old, amount.new) if is_sum(side)), default=0.4)
        if is_lone:
            return 0.9 * min(1, amount.magnitudes / 0.8) * (0.85 + 0.15 * size)
        swing = max(0, amount.magnitudes - (_USUAL_MOVEMENT_SWING if amount.new.movement else _USUAL_LEVEL_SWING))
        if amount.new.movement and amount.new.unit == "percent":
            swing *= min(1, abs(amount.new.value - amount.old.value) / _FULL_SWING_POINTS)
        return 0.92 * (1 - math.exp(-2.2 * swing)) * (0.6 + 0.4 * size) * (0.85 if amount.new.movement else 1)


def _fiscal_year(now: Report, periods: Periods) -> int:
    """Without a period end, it is the year that the section names most."""
    if periods.end and periods.is_interim:
        return (periods.end - timedelta(weeks=1)).year  # A quarter of 13 weeks may end in the first days of January.
    if periods.end:
        return periods.end.year - (periods.end.month <= _LAST_MONTH_OF_PRIOR_YEAR)
    counts = Counter(max(reading.years) for reading in now.readings if reading.years)
    return max(counts, key=lambda year: (counts[year], -year), default=0)


def _isolation(index: int, changed: set[int | None]) -> float:
    return sum(index + offset not in changed for offset in _NEIGHBOURS) / len(_NEIGHBOURS)


def _badness(words: set[str], sentence: str) -> float:
    """Each further word of bad news adds less than the one before. A trouble that is over or only possible is none."""
    count = len(words & wordings.BAD_NEWS)
    if not count or wordings.has_ended(sentence) or not wordings.HYPOTHETICAL.isdisjoint(sentence.split()):
        return 0
    return 1 - 0.6**count
